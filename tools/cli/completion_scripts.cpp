// The scripts that connect each shell to `ingot __complete`, whose answer completion.h describes.
#include <algorithm>

#include "host/error.h"
#include "tools/cli/completion.h"

namespace ingot::tools {
namespace {

constexpr std::string_view kBashScript = R"script(# Completion of ingot for bash 4.3 and later.
_ingot() {
  local line=${COMP_LINE:0:COMP_POINT} words=('') word kind
  # Bash also splits words at = and :, so this joins the pieces that have no space between them.
  for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    if [[ $line =~ ^[[:space:]]+ ]]; then
      line=${line:${#BASH_REMATCH}}
      [[ -z ${words[0]} ]] || words+=('')
    fi
    words[-1]+=${line:0:${#word}}
    line=${line:${#word}}
  done
  COMPREPLY=()
  {
    IFS= read -r kind
    while IFS=' ' read -r word _; do
      [[ $word != "$2"* ]] || COMPREPLY+=("$(printf %q "$word")")
    done
  } < <("${1/#\~/$HOME}" __complete "${words[@]:1}" 2>/dev/null)
  case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    programs) compopt -o filenames && mapfile -t COMPREPLY < <(compgen -c -- "$2") ;;
  esac
}
complete -F _ingot ingot
)script";

constexpr std::string_view kZshScript = R"script(#compdef ingot
_ingot() {
  local program=${(Q)words[1]/#\~/$HOME}
  local -a answer=(${(f)"$($program __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  compset -P 1 '--*='
  case $answer[1] in
    files) _files ;;
    folders) _files -/ ;;
    programs) _command_names -e ;;
    *)
      shift answer 2>/dev/null
      answer=(${answer/ /:})
      _describe argument answer
      ;;
  esac
}
# In a folder of $fpath this file is itself the function. Otherwise it is being sourced.
if [[ $funcstack[1] == _ingot ]]; then _ingot "$@"; else compdef _ingot ingot; fi
)script";

constexpr std::string_view kFishScript = R"script(# Completion of ingot for fish.
function __ingot_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    command -q $program; or return
    set -l answer (command $program __complete $words[2..] "$current" 2>/dev/null)
    set -l option (string match -r -- '^--[^=]*=' "$current")
    set -l value (string replace -r -- '^--[^=]*=' '' "$current")
    set -l offers
    switch "$answer[1]"
        case files
            # Fish offers files for a command that it does not know.
            set offers (complete --do-complete "__ingot_unknown $value")
        case folders
            set offers (__fish_complete_directories "$value" '')
        case programs
            set offers (complete --do-complete "$value")
        case words
            set offers (string replace -- ' ' \t $answer[2..])
    end
    string join \n -- "$option"$offers
end
complete --command ingot --no-files --arguments '(__ingot_complete)'
)script";

struct ShellScript {
  std::string_view shell;
  std::string_view text;
};

constexpr ShellScript kShellScripts[] = {
    {"bash", kBashScript}, {"zsh", kZshScript}, {"fish", kFishScript}};

}  // namespace

std::vector<std::string> completion_shells() {
  std::vector<std::string> shells;
  for (const ShellScript& script : kShellScripts) shells.emplace_back(script.shell);
  return shells;
}

std::string_view completion_script(std::string_view shell) {
  const ShellScript* script = std::ranges::find(kShellScripts, shell, &ShellScript::shell);
  ensure(script != std::end(kShellScripts), "there is no script for {}", shell);
  return script->text;
}

}  // namespace ingot::tools
