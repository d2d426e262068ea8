// Works out what may come next in a half-typed command line.
#include "tools/cli/completion.h"

#include <fmt/core.h>

#include <algorithm>

namespace ingot::tools {
namespace {

const ArgumentSyntax* option_named(const CommandSyntax& command, std::string_view name) {
  for (const ArgumentSyntax& argument : command.arguments)
    if (std::ranges::count(argument.names, name) != 0) return &argument;
  return nullptr;
}

// Returns the positional argument that takes a word after `count` such words, if any does.
const ArgumentSyntax* positional_after(const CommandSyntax& command, std::size_t count) {
  for (const ArgumentSyntax& argument : command.arguments)
    if (argument.is_positional() && (argument.takes_many || count-- == 0)) return &argument;
  return nullptr;
}

// The placeholder in the help tells whether a value is a path.
std::string offer_values(const ArgumentSyntax& argument) {
  constexpr std::string_view kFiles[] = {"DEVICE", "ELF", "HEADER", "IMAGE", "KEY", "OUT", "PLAN"};
  const std::string_view value = argument.value;
  if (value.starts_with("FILE") || std::ranges::count(kFiles, value) != 0) return "files\n";
  if (value == "DIR") return "folders\n";
  if (value == "PROGRAM" || value == "COMMAND") return "programs\n";
  std::string answer = "words\n";
  for (const std::string& choice : argument.choices) answer += choice + "\n";
  return answer;
}

std::string offer_options(const CommandSyntax& command) {
  std::string answer = "words\n";
  for (const ArgumentSyntax& argument : command.arguments) {
    if (argument.is_positional()) continue;
    for (const std::string& name : argument.names)
      answer += fmt::format("{} {}\n", name, argument.help);
  }
  return answer;
}

std::string offer_subcommands(const ProgramSyntax& program) {
  std::string answer = "words\n";
  for (const CommandSyntax& command : program.subcommands)
    answer += fmt::format("{} {}\n", command.name, command.help);
  return answer;
}

std::string complete_arguments(const CommandSyntax& command, std::span<const std::string> before,
                               std::string_view current) {
  const ArgumentSyntax* open = nullptr;  // The option that would take the next value.
  bool lacks_value = false;
  std::size_t positionals = 0;
  for (const std::string& word : before) {
    if (!lacks_value && word.starts_with('-')) {
      open = option_named(command, word.substr(0, word.find('=')));
      lacks_value = open != nullptr && !open->value.empty() && word.find('=') == std::string::npos;
    } else {
      if (open == nullptr) ++positionals;
      lacks_value = false;
    }
    if (open != nullptr && !lacks_value && !open->takes_many) open = nullptr;
  }

  if (!lacks_value && current.starts_with('-')) {
    const std::size_t equals = current.find('=');
    if (equals == std::string_view::npos) return offer_options(command);
    open = option_named(command, current.substr(0, equals));
    return open != nullptr ? offer_values(*open) : "words\n";
  }
  if (open == nullptr) open = positional_after(command, positionals);
  return open != nullptr ? offer_values(*open) : offer_options(command);
}

}  // namespace

std::string complete(const ProgramSyntax& program, std::span<const std::string> words) {
  if (words.size() == 1)
    return words[0].starts_with('-') ? offer_options(program.top) : offer_subcommands(program);
  const auto command = std::ranges::find(program.subcommands, words[0], &CommandSyntax::name);
  if (command == program.subcommands.end()) return "words\n";
  return complete_arguments(*command, words.subspan(1, words.size() - 2), words.back());
}

}  // namespace ingot::tools
