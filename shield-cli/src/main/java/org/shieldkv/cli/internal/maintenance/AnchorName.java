package org.shieldkv.cli.internal.maintenance;

import java.util.Optional;
import picocli.CommandLine.Option;

/** For commands that check a database against its anchor. */
final class AnchorName {
  @Option(names = "--anchor-name", paramLabel = "NAME", description = AnchorCommand.NAME)
  Optional<String> name = Optional.empty();
}
