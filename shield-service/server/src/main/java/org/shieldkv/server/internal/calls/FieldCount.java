package org.shieldkv.server.internal.calls;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;

/**
 * Refuses a request of too many fields before it is parsed. Two bytes can stand for an object, so
 * one request could otherwise fill the heap.
 */
final class FieldCount {
  /** The largest batch has half as many. */
  static final int MAX_FIELDS = 100_000;

  private final CodedInputStream in;
  private int fields;

  private FieldCount(byte[] request) {
    in = CodedInputStream.newInstance(request);
  }

  /** It throws {@link IOException} for a malformed request. */
  static void check(byte[] request, Descriptor type) throws IOException {
    if (request.length > MAX_FIELDS) {
      new FieldCount(request).count(type);
    }
  }

  /** No request's type contains itself, so the recursion is shallow. */
  private void count(Descriptor type) throws IOException {
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      if (++fields > MAX_FIELDS) {
        throw new ShieldException(Reason.ARGUMENT, "A request has at most 100,000 fields");
      }
      FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      int wireType = WireFormat.getTagWireType(tag);
      if (wireType == WireFormat.WIRETYPE_START_GROUP) {
        throw new IOException("No request has a group");
      } else if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED
          && field != null
          && field.getType() == FieldDescriptor.Type.MESSAGE) {
        int outer = in.pushLimit(in.readRawVarint32());
        count(field.getMessageType());
        in.popLimit(outer);
      } else {
        in.skipField(tag);
      }
    }
  }
}
