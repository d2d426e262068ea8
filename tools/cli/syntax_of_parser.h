// Reads the command line's definition out of the CLI11 parser. Only command_line.cpp includes this
// header, since CLI11 is slow to compile.
#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <set>
#include <sstream>

#include "tools/cli/syntax.h"

namespace ingot::tools {

// CLI11 gives an option's choices only as text, within a type name such as "NAME:{no,yes}". No
// choice is empty, so a comma at the start of one is the choice itself, as in "NAME:{.,,}".
inline std::vector<std::string> choices_in(const std::string& type_name) {
  std::vector<std::string> choices;
  const std::size_t list = type_name.find(":{");
  if (list == std::string::npos) return choices;
  const std::size_t end = type_name.rfind('}');
  for (std::size_t at = list + 2; at < end; at += choices.back().size() + 1)
    choices.push_back(type_name.substr(at, std::min(type_name.find(',', at + 1), end) - at));
  return choices;
}

// CLI11 orders such a set by address, which differs from run to run.
inline std::vector<std::string> sorted_names(const std::set<CLI::Option*>& options) {
  std::set<std::string> names;
  for (const CLI::Option* option : options) names.insert(option->get_name());
  return {names.begin(), names.end()};
}

inline ArgumentSyntax syntax_of_option(const CLI::Option& option) {
  ArgumentSyntax syntax;
  if (option.get_positional()) syntax.names.push_back(option.get_name());
  for (const std::string& name : option.get_snames()) syntax.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) syntax.names.push_back("--" + name);
  if (option.get_items_expected_max() != 0) {
    const std::string type_name = option.get_type_name();
    syntax.value = type_name.substr(0, type_name.find(':'));
    syntax.choices = choices_in(type_name);
    syntax.default_value = option.get_default_str();
    syntax.takes_many = option.get_allow_extra_args();
  }
  syntax.help = option.get_description();
  if (option.get_group() != CLI::OptionDefaults().get_group()) syntax.group = option.get_group();
  syntax.needs = sorted_names(option.get_needs());
  syntax.excludes = sorted_names(option.get_excludes());
  syntax.is_required = option.get_required();
  return syntax;
}

inline CommandSyntax syntax_of_command(const CLI::App& app) {
  CommandSyntax syntax{app.get_name(), app.get_description(), {}, {}};
  std::istringstream footer(app.get_footer());
  for (std::string line; std::getline(footer, line);)
    if (line.starts_with("  ")) syntax.examples.push_back(line.substr(2));
  for (const CLI::Option* option : app.get_options())
    syntax.arguments.push_back(syntax_of_option(*option));
  // CLI11 keeps a group of options as a subcommand with no name, and with its own copy of --help.
  for (const CLI::App* group : app.get_subcommands({})) {
    if (!group->get_name().empty()) continue;
    for (const CLI::Option* option : group->get_options()) {
      if (option == group->get_help_ptr()) continue;
      ArgumentSyntax& argument = syntax.arguments.emplace_back(syntax_of_option(*option));
      argument.group = group->get_group();
      argument.is_alternative = group->get_require_option_min() == 1;
    }
  }
  return syntax;
}

inline ProgramSyntax syntax_of(const CLI::App& app) {
  ProgramSyntax syntax{syntax_of_command(app), {}};
  for (const CLI::App* subcommand : app.get_subcommands({}))
    syntax.subcommands.push_back(syntax_of_command(*subcommand));
  return syntax;
}

}  // namespace ingot::tools
