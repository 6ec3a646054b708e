package org.shieldkv.client.internal.store;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.List;
import org.shieldkv.ShieldException;
import org.shieldkv.ShieldException.Reason;
import org.shieldkv.client.internal.rpc.ChangeLabelsReply;
import org.shieldkv.client.internal.rpc.ChangeLabelsRequest;
import org.shieldkv.client.internal.rpc.DigestReply;
import org.shieldkv.client.internal.rpc.DigestRequest;
import org.shieldkv.client.internal.rpc.GetManyReply;
import org.shieldkv.client.internal.rpc.GetManyRequest;
import org.shieldkv.client.internal.rpc.GetReply;
import org.shieldkv.client.internal.rpc.GetRequest;
import org.shieldkv.client.internal.rpc.ListLabelsReply;
import org.shieldkv.client.internal.rpc.ListLabelsRequest;
import org.shieldkv.client.internal.rpc.ProveReply;
import org.shieldkv.client.internal.rpc.ProveRequest;
import org.shieldkv.client.internal.rpc.Row;
import org.shieldkv.client.internal.rpc.ScanReply;
import org.shieldkv.client.internal.rpc.ScanRequest;
import org.shieldkv.client.internal.rpc.WriteReply;
import org.shieldkv.client.internal.rpc.WriteRequest;

/** The calls of {@code store.proto} for one user, here or over the network. Thread-safe. */
public interface StoreCalls {
  GetReply get(GetRequest request);

  GetManyReply getMany(GetManyRequest request);

  WriteReply write(WriteRequest request);

  ScanReply scan(ScanRequest request);

  ChangeLabelsReply changeLabels(ChangeLabelsRequest request);

  ListLabelsReply listLabels(ListLabelsRequest request);

  DigestReply digest(DigestRequest request);

  ProveReply prove(ProveRequest request);

  /** A row for each key, in as many calls as that takes. One without a label is no record. */
  default List<Row> getAll(List<ByteString> keys) {
    List<Row> rows = new ArrayList<>(keys.size());
    while (rows.size() < keys.size()) {
      List<ByteString> page =
          keys.subList(rows.size(), Math.min(keys.size(), rows.size() + StoreLimits.MAX_PAGE_ROWS));
      List<Row> answered =
          getMany(GetManyRequest.newBuilder().addAllKeys(page).build()).getRowsList();
      if (answered.isEmpty() || answered.size() > page.size()) {
        throw new ShieldException(Reason.UNAVAILABLE, "The server's reply does not fit the keys");
      }
      rows.addAll(answered);
    }
    return rows;
  }
}
