// The command line's definition as plain data, from which completion and the manual page are made.
#pragma once

#include <string>
#include <vector>

namespace ingot::tools {

// An option, or a positional argument.
struct ArgumentSyntax {
  // An option's spellings, such as "-o" and "--output", or a positional argument's one name.
  std::vector<std::string> names;
  // What stands for the value in the help, such as "FILE". It is empty for a flag.
  std::string value;
  // The only values that are accepted, if there is such a list.
  std::vector<std::string> choices;
  std::string default_value;
  std::string help;
  // The heading that the help puts it under, or an empty string for the general options.
  std::string group;
  std::vector<std::string> needs;
  std::vector<std::string> excludes;
  bool is_required = false;
  // Whether it belongs to a group of which exactly one must be given.
  bool is_alternative = false;
  // Whether it takes all the values that follow, up to the next option.
  bool takes_many = false;

  bool is_positional() const { return !names.front().starts_with('-'); }
};

struct CommandSyntax {
  std::string name;
  std::string help;
  std::vector<std::string> examples;
  std::vector<ArgumentSyntax> arguments;
};

struct ProgramSyntax {
  // What the program takes without a subcommand.
  CommandSyntax top;
  std::vector<CommandSyntax> subcommands;
};

}  // namespace ingot::tools
