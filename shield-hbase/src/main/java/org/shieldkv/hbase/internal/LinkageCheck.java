package org.shieldkv.hbase.internal;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Finds what the region store's classes need of HBase and this HBase lacks. HBase changes those
 * classes between patch releases. The JVM would notice a missing method only when a flush calls it,
 * and would never notice that a method of ours overrides nothing.
 */
final class LinkageCheck {
  private static final String OURS = "org.shieldkv.hbase.";
  private static final String HBASE = "org.apache.hadoop.hbase.";

  /** A field or method that a class file refers to. */
  private record Member(String owner, String name, String descriptor) {}

  private final Set<Class<?>> seen = new HashSet<>();
  private final SortedSet<String> missing = new TreeSet<>();

  private LinkageCheck() {}

  /** For this class, and all others of the region store that it uses. */
  static SortedSet<String> missingFor(Class<?> type) throws IOException {
    LinkageCheck linkage = new LinkageCheck();
    linkage.check(type);
    return linkage.missing;
  }

  private void check(Class<?> type) throws IOException {
    if (!seen.add(type)) {
      return;
    }
    checkOverrides(type);
    for (Member member : membersUsedBy(type)) {
      boolean neverRuns =
          HBaseVersionHooks.CONSTRUCTED.contains(type)
              && member.name().equals("<init>")
              && member.owner().equals(type.getSuperclass().getName());
      if (!neverRuns && (member.owner().startsWith(OURS) || member.owner().startsWith(HBASE))) {
        try {
          Class<?> owner = Class.forName(member.owner(), false, type.getClassLoader());
          resolve(type, owner, member);
          if (member.owner().startsWith(OURS)) {
            check(owner);
          }
        } catch (ReflectiveOperationException | TypeNotPresentException e) {
          missing.add(member.owner() + "." + member.name());
        }
      }
    }
  }

  /** What our subclasses declare public or protected is there for HBase to call. */
  private void checkOverrides(Class<?> type) {
    List<Method> inherited = new ArrayList<>();
    for (Class<?> above = type.getSuperclass(); above != null; above = above.getSuperclass()) {
      if (above.getName().startsWith(HBASE)) {
        Stream.of(above.getDeclaredMethods()).filter(LinkageCheck::isHook).forEach(inherited::add);
      }
    }
    if (!inherited.isEmpty()) {
      // A superclass may leave the methods of its interfaces undeclared.
      inherited.addAll(List.of(type.getSuperclass().getMethods()));
    }
    // Of a generic method, it is the bridge that has the inherited parameters.
    Set<String> overriding = new HashSet<>();
    List<Method> own = Stream.of(type.getDeclaredMethods()).filter(LinkageCheck::isHook).toList();
    own.stream()
        .filter(method -> inherited.stream().anyMatch(other -> isSame(method, other)))
        .forEach(method -> overriding.add(method.getName()));
    for (Method method : own) {
      if (!inherited.isEmpty() && !overriding.contains(method.getName())) {
        missing.add(type.getSuperclass().getName() + "." + method.getName());
      }
    }
    if (!Modifier.isAbstract(type.getModifiers())) {
      List<Method> all =
          Stream.of(own, inherited, List.of(type.getMethods())).flatMap(List::stream).toList();
      all.stream()
          .filter(LinkageCheck::isAbstract)
          .filter(method -> all.stream().noneMatch(it -> !isAbstract(it) && isSame(method, it)))
          .forEach(method -> missing.add("an implementation of " + method));
    }
  }

  private static boolean isHook(Method method) {
    int modifiers = method.getModifiers();
    return !Modifier.isStatic(modifiers)
        && (Modifier.isPublic(modifiers) || Modifier.isProtected(modifiers));
  }

  private static boolean isAbstract(Method method) {
    return Modifier.isAbstract(method.getModifiers());
  }

  private static boolean isSame(Method one, Method other) {
    return one.getName().equals(other.getName())
        && one.getReturnType() == other.getReturnType()
        && Arrays.equals(one.getParameterTypes(), other.getParameterTypes());
  }

  /** As the JVM would, with the rights of {@code user}. */
  private static void resolve(Class<?> user, Class<?> owner, Member member)
      throws ReflectiveOperationException {
    MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(user, MethodHandles.lookup());
    boolean isField = !member.descriptor().startsWith("(");
    MethodType type =
        MethodType.fromMethodDescriptorString(
            (isField ? "()" : "") + member.descriptor(), user.getClassLoader());
    if (member.name().equals("<init>")) {
      int modifiers = owner.getDeclaredConstructor(type.parameterArray()).getModifiers();
      if (member.owner().startsWith(HBASE)
          && !Modifier.isPublic(modifiers)
          && !Modifier.isProtected(modifiers)) {
        throw new IllegalAccessException(member.owner());
      }
      return;
    }
    try {
      if (isField) {
        lookup.findStaticGetter(owner, member.name(), type.returnType());
      } else {
        lookup.findVirtual(owner, member.name(), type);
      }
    } catch (IllegalAccessException ofTheOtherKind) {
      if (isField) {
        lookup.findGetter(owner, member.name(), type.returnType());
      } else {
        lookup.findStatic(owner, member.name(), type);
      }
    }
  }

  /** Reads the constant pool, whose tags are those of section 4.4 of the JVM specification. */
  private static List<Member> membersUsedBy(Class<?> type) throws IOException {
    try (InputStream file =
        type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
      DataInputStream in = new DataInputStream(Objects.requireNonNull(file, type.getName()));
      in.skipNBytes(8);
      int count = in.readUnsignedShort();
      String[] texts = new String[count];
      int[] first = new int[count];
      int[] second = new int[count];
      List<Integer> members = new ArrayList<>();
      int index = 1;
      while (index < count) {
        int tag = in.readUnsignedByte();
        switch (tag) {
          case 1 -> texts[index] = in.readUTF();
          case 7, 8, 16, 19, 20 -> first[index] = in.readUnsignedShort();
          case 15 -> in.skipNBytes(3);
          case 5, 6 -> {
            in.skipNBytes(8);
            index++;
          }
          default -> {
            first[index] = in.readUnsignedShort();
            second[index] = in.readUnsignedShort();
          }
        }
        if (tag >= 9 && tag <= 11) {
          members.add(index);
        }
        index++;
      }
      return members.stream()
          .map(
              at ->
                  new Member(
                      texts[first[first[at]]].replace('/', '.'),
                      texts[first[second[at]]],
                      texts[second[second[at]]]))
          .toList();
    }
  }
}
