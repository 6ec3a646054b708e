package org.shieldkv.client.internal.store;

import org.shieldkv.client.internal.rpc.ChangeLabelsReply;
import org.shieldkv.client.internal.rpc.ChangeLabelsRequest;
import org.shieldkv.client.internal.rpc.DigestReply;
import org.shieldkv.client.internal.rpc.DigestRequest;
import org.shieldkv.client.internal.rpc.GetReply;
import org.shieldkv.client.internal.rpc.GetRequest;
import org.shieldkv.client.internal.rpc.ListLabelsReply;
import org.shieldkv.client.internal.rpc.ListLabelsRequest;
import org.shieldkv.client.internal.rpc.ProveReply;
import org.shieldkv.client.internal.rpc.ProveRequest;
import org.shieldkv.client.internal.rpc.ScanReply;
import org.shieldkv.client.internal.rpc.ScanRequest;
import org.shieldkv.client.internal.rpc.WriteReply;
import org.shieldkv.client.internal.rpc.WriteRequest;

/** The calls of {@code store.proto} for one user, here or over the network. Thread-safe. */
public interface StoreCalls {
  GetReply get(GetRequest request);

  WriteReply write(WriteRequest request);

  ScanReply scan(ScanRequest request);

  ChangeLabelsReply changeLabels(ChangeLabelsRequest request);

  ListLabelsReply listLabels(ListLabelsRequest request);

  DigestReply digest(DigestRequest request);

  ProveReply prove(ProveRequest request);
}
