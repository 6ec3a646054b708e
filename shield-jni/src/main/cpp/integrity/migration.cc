#include "integrity/migration.h"

#include <string>
#include <vector>

#include "fs/file_names.h"
#include "fs/folders.h"
#include "integrity/adoption.h"

namespace shield {

rocksdb::IOStatus EncryptWhatStays(const Site& site, PinBook* book, ManifestWriter* manifests) {
  std::vector<std::string> names;
  SHIELD_RETURN_IF_ERROR(ListFolder(site.storage(), site.folder, &names));
  for (const std::string& name : names) {
    const std::string path = site.folder + name;
    const std::optional<Pin> options = OptionsNumber(name) ? book->Find(name) : std::nullopt;
    const bool stays = name == "IDENTITY" || name.starts_with("LOG.old.") ||
                       (options && options->match == Pin::Match::kTokenOrPlaintext);
    if (OpenedFile file; !stays || !site.opener().ReadHeader(path, Buffered(), &file).ok() ||
                         file.header.state() != Header::State::kPlaintext) {
      continue;
    }
    // A trusted volume holds IDENTITY, and files with names like the first.
    const std::string temporary =
        site.folder + (name == "IDENTITY" ? "000000.dbtmp" : "OPTIONS-000000.dbtmp");
    Pin pin;
    SHIELD_RETURN_IF_ERROR(WriteEncryptedCopy(site, path, temporary, &pin));
    if (options) {
      SHIELD_RETURN_IF_ERROR(manifests->Record(
          {{name, {pin.id, pin.token, pin.length, pin.end, Pin::Match::kTokenOrPlaintext}}}));
    }
    SHIELD_RETURN_IF_ERROR(site.files->RenameFile(temporary, path, {}, nullptr));
    SHIELD_RETURN_IF_ERROR(SyncFolder(site.storage(), site.folder));
    if (options) {
      book->Put(name, pin);
    }
  }
  return {};
}

}  // namespace shield
