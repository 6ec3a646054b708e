package org.shieldkv.ycsb.internal.process;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobProcessTest {
  private static final String SECRET = "pässword";

  /** Prints its process id and whether the request arrived, then waits for ever. */
  static final class Child {
    private Child() {}

    public static void main(String[] args) throws Exception {
      boolean arrived = JobProcess.request(String.class).equals(SECRET);
      System.out.println(arrived ? "pid " + ProcessHandle.current().pid() : "garbled");
      Thread.currentThread().join();
    }
  }

  /** Passes on what its own child prints. */
  static final class Parent {
    private Parent() {}

    public static void main(String[] args) throws Exception {
      JobProcess.run(Child.class, List.of(), JobProcess.request(String.class), System.out::println);
    }
  }

  @Test
  void aChildGetsItsRequestUnseenAndEndsWhenItsParentIsKilled() throws Exception {
    List<ProcessHandle> children = new ArrayList<>();

    JobProcess.run(
        Parent.class,
        List.of(),
        SECRET,
        line -> {
          if (line.startsWith("Picked up ")) {
            return;
          }
          assertThat(line).startsWith("pid ");
          ProcessHandle child = ProcessHandle.of(Long.parseLong(line.substring(4))).orElseThrow();
          children.add(child);
          assertThat(child.info().commandLine().orElseThrow()).doesNotContain("ssword");
          child.parent().orElseThrow().destroyForcibly();
        });

    assertThat(children).hasSize(1);
    ProcessHandle orphan = children.get(0);
    try {
      // Where nothing reaps orphans, an ended one stays listed, but without a command.
      long deadline = System.nanoTime() + SECONDS.toNanos(30);
      while (orphan.info().command().isPresent() && System.nanoTime() < deadline) {
        Thread.sleep(20);
      }
      assertThat(orphan.info().command()).isEmpty();
    } finally {
      orphan.destroyForcibly();
    }
  }
}
