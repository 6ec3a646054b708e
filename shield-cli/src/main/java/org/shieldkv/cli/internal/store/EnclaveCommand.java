package org.shieldkv.cli.internal.store;

import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.shieldkv.cli.internal.command.Exit;
import org.shieldkv.cli.internal.command.Failure;
import org.shieldkv.cli.internal.command.FolderOptions;
import org.shieldkv.cli.internal.command.Subcommand;
import org.shieldkv.enclave.internal.Image;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "enclave",
    description = "Runs the guarded store under Gramine, and manages its sealed secrets.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      EnclaveCommand.Build.class,
      EnclaveCommand.Run.class,
      EnclaveSecretCommands.Show.class,
      EnclaveSecretCommands.Init.class,
      EnclaveSecretCommands.Send.class,
      EnclaveSecretCommands.Approve.class,
      EnclaveSecretCommands.Export.class,
      EnclaveSecretCommands.Import.class,
      EnclaveSecretCommands.Recover.class
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class EnclaveCommand {
  @Command(
      name = "build",
      description = {
        "Makes an image of the server, with its settings and trust roots.",
        "Gramine's tools must be on PATH."
      },
      footer = {
        "  shield enclave build image --config server.properties",
        "  shield enclave build image --sgx --config server.properties"
      })
  static final class Build extends Subcommand {
    @Parameters(paramLabel = "DIR", description = "A new folder.")
    private Path folder;

    @Option(
        names = "--sgx",
        description = "For gramine-sgx. Default: for gramine-direct, which protects nothing.")
    private boolean sgx;

    @Option(
        names = "--size",
        paramLabel = "GIB",
        description = "The enclave's memory, a power of two. A quarter is the heap. Default: 8.")
    private int gibibytes = 8;

    @Option(
        names = "--key",
        paramLabel = "FILE",
        description = "The key that signs it for SGX. Default: Gramine's.")
    private @Nullable Path key;

    @Override
    protected void run() throws IOException {
      // It reports a missing or wrong file.
      settings();

      Image image = new Image(FolderOptions.requireNamed(folder));
      image.build(
          new Image.Recipe(config().orElseThrow(), Image.ownClassPath(), sgx, gibibytes, key));
      println(
          image
              .measurement()
              .map(
                  measurement ->
                      "Give clients this line:\nshield.enclave.measurement=" + measurement)
              .orElse("Built for gramine-direct: it is not attested, and its host sees all."));
    }
  }

  @Command(
      name = "run",
      description = "Runs an image until it is stopped.",
      footer = "  shield enclave run image")
  static final class Run extends Subcommand {
    private static final int NOT_INSTALLED = 69;

    @Parameters(paramLabel = "DIR", description = "What 'shield enclave build' made.")
    private Path folder;

    @Override
    protected void run() throws IOException, InterruptedException {
      Process gramine =
          new Image(FolderOptions.requireNamed(folder))
              .launcher(Exit.CONFLICT.code())
              .inheritIO()
              .start();
      Runnable stop =
          () -> {
            gramine.destroy();
            gramine.onExit().join();
          };
      Runtime.getRuntime().addShutdownHook(new Thread(stop));
      int code = gramine.waitFor();
      if (code == Exit.CONFLICT.code()) {
        throw Failure.conflict(
            "Another enclave on this host has that shield.server.dir; stop it first");
      }
      if (code == NOT_INSTALLED) {
        throw Failure.unsupported("Gramine cannot be run; put its tools on PATH");
      }
      exitWith(code == 0 ? Exit.OK : Exit.FAILED);
    }
  }
}
