#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace varfed::native {

/// A positional argument ("INPUT"), an option ("-o,--output") or, with a bool, a flag.
struct Option {
  std::string names;
  std::variant<bool*, int64_t*, double*, std::string*, std::vector<std::string>*,
               std::optional<int64_t>*, std::optional<double>*>
      target;
  std::string help;
  std::string value_name = {};  ///< such as "FILE"
  bool required = false;
  std::optional<std::pair<double, double>> range = {};
  std::vector<std::string> choices = {};
};

/// A subcommand: its options point into its own fields, which `run` then reads.
class Command {
 public:
  virtual ~Command() = default;
  virtual std::vector<Option> options() = 0;
  virtual void run() = 0;
};

struct CommandEntry {
  int order;         ///< its place in the help
  std::string name;  ///< "score", or "pack build" for one of a family
  std::string summary;
  std::function<std::unique_ptr<Command>()> make;
};

std::vector<CommandEntry>& command_list();

/// Each file under commands/ ends with one of these for every command that it defines.
template <class T>
struct Listed {
  Listed(int order, std::string name, std::string summary) {
    command_list().push_back(
        {order, std::move(name), std::move(summary), [] { return std::make_unique<T>(); }});
  }
};

}  // namespace varfed::native
