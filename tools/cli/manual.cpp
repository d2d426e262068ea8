// Writes the command line's definition as a manual page.
#include "tools/cli/manual.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace ingot::tools {
namespace {

// Returns `text` such that roff prints each character as it is, and a reader can paste it into a
// shell. Roff would otherwise typeset hyphens and quotes, and obey a line that starts with a dot.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '"': escaped += "\\(dq"; break;
      case '`': escaped += "\\(ga"; break;
      case '^': escaped += "\\(ha"; break;
      case '~': escaped += "\\(ti"; break;
      case '\n': escaped += ' '; break;
      default: escaped += c;
    }
  }
  return escaped;
}

std::string roff_bold(std::string_view text) { return "\\fB" + roff(text) + "\\fR"; }
std::string roff_italic(std::string_view text) { return "\\fI" + roff(text) + "\\fR"; }

std::string roff_list(std::vector<std::string> words, std::string_view separator) {
  std::ranges::transform(words, words.begin(), roff_bold);
  return fmt::format("{}", fmt::join(words, separator));
}

// Returns how the argument is written, such as "-o|--output IMAGE" or "model...".
std::string roff_usage(const ArgumentSyntax& argument, std::string_view separator) {
  const std::string dots = argument.takes_many ? "..." : "";
  if (argument.is_positional()) return roff_italic(argument.names.front()) + dots;
  const std::string names = roff_list(argument.names, separator);
  return argument.value.empty() ? names : names + " " + roff_italic(argument.value) + dots;
}

std::string roff_entry(const ArgumentSyntax& argument) {
  std::string entry =
      fmt::format(".TP\n{}\n{}.\n", roff_usage(argument, ", "), roff(argument.help));
  if (!argument.choices.empty()) {
    // Where the choices are themselves punctuation, quotes set them apart.
    const bool has_comma = std::ranges::count(argument.choices, ",") != 0;
    entry += has_comma ? fmt::format("One of \\(lq{}\\(rq.\n",
                                     roff_list(argument.choices, "\\(rq, \\(lq"))
                       : fmt::format("One of {}.\n", roff_list(argument.choices, ", "));
  }
  if (!argument.default_value.empty())
    entry += fmt::format("The default is {}.\n", roff(argument.default_value));
  if (!argument.needs.empty())
    entry += fmt::format("It needs {}.\n", roff_list(argument.needs, ", "));
  if (!argument.excludes.empty())
    entry += fmt::format("It excludes {}.\n", roff_list(argument.excludes, ", "));
  return entry;
}

// The page describes --help once, and not for each subcommand.
bool is_help_flag(const ArgumentSyntax& argument) { return argument.names.back() == "--help"; }

std::string roff_synopsis(const CommandSyntax& command) {
  std::string line = roff_bold("ingot " + command.name);
  std::vector<std::string> alternatives;
  bool has_options = false;
  for (const ArgumentSyntax& argument : command.arguments) {
    if (argument.is_required)
      line += " " + roff_usage(argument, "|");
    else if (argument.is_alternative)
      alternatives.push_back(roff_usage(argument, "|"));
    else if (!is_help_flag(argument))
      has_options = true;
  }
  if (!alternatives.empty()) line += fmt::format(" {{{}}}", fmt::join(alternatives, " | "));
  return line + (has_options ? " [\\fIoption\\fR...]\n" : "\n");
}

std::string roff_section(const CommandSyntax& command) {
  std::string section = fmt::format(".SS ingot {}\n{}.PP\n{}.\n", roff(command.name),
                                    roff_synopsis(command), roff(command.help));
  section += "For example:\n.PP\n.RS 4\n.EX\n";
  for (const std::string& example : command.examples) section += roff(example) + "\n";
  section += ".EE\n.RE\n";
  std::string_view group;
  for (const ArgumentSyntax& argument : command.arguments) {
    if (is_help_flag(argument)) continue;
    if (argument.group != group) section += fmt::format(".PP\n{}:\n", roff(argument.group));
    group = argument.group;
    section += roff_entry(argument);
  }
  return section;
}

// Hyphenation and justification are off, since they would break options and choices apart.
constexpr std::string_view kManualStart = R"roff(.nr HY 0
.nh
.ds AD l
.ad l
.SH NAME
ingot \- compile ONNX and TFLite models for embedded devices, and run them
.SH SYNOPSIS
\fBingot\fR \fIcommand\fR [\fIargument\fR...]
.br
\fBingot\fR [\fIcommand\fR] \fB\-\-help\fR
.br
\fBingot \-\-version\fR
)roff";

constexpr std::string_view kManualEnd = R"roff(.SH EXIT STATUS
.TP
.B 0
Success.
.TP
.B 1
A model, a plan or an input was refused, or a test failed.
.TP
.B 2
The call was wrong.
.SH ENVIRONMENT
.TP
.B INGOT_MONITORS
The folder that has \fIboard\fR/bin/ingot\-monitor for each board, in place of the installed one.
.TP
.B QEMU_LD_PREFIX
The root of the shared libraries for an emulated Linux board.
.TP
.B NO_COLOR
If it is set, \fBingot tiles\fR uses no colours by default.
.SH SEE ALSO
The folder \fIdocs\fR of Ingot's source has the full manual.
Its page \fIcommand.md\fR describes this command.
)roff";

}  // namespace

std::string manual_page(const ProgramSyntax& program) {
  std::string page =
      fmt::format(".TH INGOT 1 \"\" \"ingot {}\" \"User Commands\"\n{}.SH DESCRIPTION\n{}\n",
                  INGOT_VERSION, kManualStart, roff(program.top.help));
  for (const CommandSyntax& command : program.subcommands)
    page += fmt::format(".TP 12\n{}\n{}.\n", roff_bold(command.name), roff(command.help));
  page += ".SH OPTIONS\n";
  for (const ArgumentSyntax& argument : program.top.arguments) page += roff_entry(argument);
  page += ".SH COMMANDS\n";
  for (const CommandSyntax& command : program.subcommands) page += roff_section(command);
  return page.append(kManualEnd);
}

}  // namespace ingot::tools
