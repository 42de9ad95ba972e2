#pragma once

#include <string>

#include "io/source.hpp"

namespace varfed::native {

/// A file that appears whole at `commit` or not at all, or standard output for "-".
class OutputFile : public io::Sink {
 public:
  enum class Care : uint8_t {
    ordinary,  ///< never replaces a key, a study file, a ledger or a log
    secret     ///< readable by its owner alone, and on the disk when `commit` returns
  };

  explicit OutputFile(std::string path, Care care = Care::ordinary);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() override;

  void write(ByteView bytes) override;
  /// Whether what is written is seen at once, as on a pipe, and cannot be taken back.
  bool is_stream() const { return draft_path_.empty(); }
  /// Puts `longer` in place of the first `size` bytes of a file, moving the rest along.
  void replace_start(size_t size, ByteView longer);
  void commit();

 private:
  void write_now(ByteView bytes);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string draft_path_;  ///< its name during `commit`; empty for a pipe or a device
  Care care_;
  int descriptor_ = -1;
  bool is_new_ = false;  ///< whether it replaces nothing
  Bytes pending_;        ///< less than a piece
};

void write_file(const std::string& path, ByteView bytes,
                OutputFile::Care care = OutputFile::Care::ordinary);

/// Puts the name of a new file on the disk.
bool sync_folder_of(const std::string& path);

/// Stops a command from writing its result over one of its own inputs.
void refuse_to_overwrite(const std::string& output, const std::vector<std::string>& inputs);

}  // namespace varfed::native
