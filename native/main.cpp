#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>
#include <map>

#include "base/error.hpp"
#include "base/strings.hpp"
#include "command.hpp"
#include "console.hpp"

namespace varfed::native {

std::vector<CommandEntry>& command_list() {
  static std::vector<CommandEntry> list;
  return list;
}

namespace {

constexpr int wrong_usage = 2;

CLI::Validator within(std::pair<double, double> range) {
  const auto check = [range](const std::string& value) {
    const auto number = parse_number(value);
    if (number && *number >= range.first && *number <= range.second) return std::string();
    return text("{} is not a number from {} to {}", quote(value), range.first, range.second);
  };
  return {check, ""};
}

void add_option(CLI::App& app, const Option& option) {
  CLI::Option* added = std::visit(
      [&]<class T>(T* target) {
        if constexpr (std::is_same_v<T, bool>) {
          return app.add_flag(option.names, *target, option.help);
        } else {
          return app.add_option(option.names, *target, option.help);
        }
      },
      option.target);
  // A repeated option takes one value each time, or it would swallow the positional after it.
  if (option.names.starts_with('-')) added->allow_extra_args(false);
  if (!option.value_name.empty() || !option.names.starts_with('-')) {
    added->type_name(option.value_name);
  }
  if (option.range) added->check(within(*option.range));
  if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
  added->required(option.required);
}

void add_commands(CLI::App& app) {
  std::ranges::stable_sort(command_list(), {}, &CommandEntry::order);
  std::map<std::string, CLI::App*> families;
  for (const CommandEntry& entry : command_list()) {
    CLI::App* parent = &app;
    std::string_view name = entry.name;
    if (name.find(' ') != std::string_view::npos) {
      const std::string family(take_until(name, ' '));
      if (!families.contains(family)) families[family] = app.add_subcommand(family);
      parent = families[family]->require_subcommand(1);
      const std::string so_far = parent->get_description();
      parent->description(
          text("{}{}{}: {}", so_far, so_far.empty() ? "" : "\n", name, entry.summary));
    }
    const std::shared_ptr<Command> command = entry.make();
    CLI::App* subcommand = parent->add_subcommand(std::string(name), entry.summary);
    for (const Option& option : command->options()) add_option(*subcommand, option);
    subcommand->callback([command] { command->run(); });
  }
}

int run(int count, char** arguments) {
  CLI::App app("Score human variants for pathogenicity, and train the scorer across sites.",
               "varfed");
  app.set_version_flag("--version", "varfed " VARFED_VERSION);
  app.require_subcommand(0, 1);
  add_commands(app);
  try {
    app.parse(count, arguments);
    if (!app.get_subcommands().empty()) return 0;
    say(app.help());
    return wrong_usage;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : wrong_usage;
  } catch (const UsageError& error) {
    say(text("varfed: {}", error.what()));
    return wrong_usage;
  } catch (const std::bad_alloc&) {
    say("varfed: out of memory");
  } catch (const std::exception& error) {
    say(text("varfed: {}", error.what()));
  }
  return 1;
}

}  // namespace
}  // namespace varfed::native

int main(int count, char** arguments) {
  // A closed pipe or a file-size limit is then an error from write, with a message and clean-up.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  return varfed::native::run(count, arguments);
}
