// Shell completion. A shell's script knows nothing of the options: at each Tab it passes the words
// so far to `ingot __complete`, so a script that was saved once also serves later releases.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/syntax.h"

namespace ingot::tools {

inline constexpr std::string_view kCompletionRequest = "__complete";

std::vector<std::string> completion_shells();

// `shell` must be one of `completion_shells`.
std::string_view completion_script(std::string_view shell);

// Says what can stand in place of the last of `words`, which are the arguments up to the cursor.
// There must be at least one, which may be empty. If it is "--option=text", the answer is for the
// text.
//
// The answer's first line is "files", "folders" or "programs", which the shell then lists itself,
// or "words". Each further line has a word, and may have a space and a description. The shell
// picks those that match what was typed.
std::string complete(const ProgramSyntax& program, std::span<const std::string> words);

}  // namespace ingot::tools
