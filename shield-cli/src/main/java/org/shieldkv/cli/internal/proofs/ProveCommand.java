package org.shieldkv.cli.internal.proofs;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.cli.internal.records.VerifiableStores;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "prove",
    description = {
      "Writes the answer to a query, with its proof.",
      "It works on any copy of a verifiable store, and changes nothing there."
    },
    footer = {
      "  shield prove db greeting --name certs --digest digest --out proof",
      "  shield prove db --prefix com.example. --name certs --digest digest --out proof"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class ProveCommand extends Subcommand {
  @Parameters(index = "0", paramLabel = "DB", description = "The verifiable store's folder.")
  private Path database;

  @Parameters(index = "1", arity = "0..1", paramLabel = "KEY", description = QueryOptions.KEY)
  private @Nullable String key;

  @Option(
      names = "--name",
      required = true,
      paramLabel = "NAME",
      description = VerifiableStores.NAME)
  private String name;

  @Mixin private ProofRequest request;

  @Override
  protected void run() throws IOException {
    VerifiableStores target = new VerifiableStores(settings(), database, name);
    request.answer(key, (sequence, query) -> target.read(store -> store.prove(sequence, query)));
  }
}
