// Declares the subcommands for keys and signatures. Only command_line.cpp includes this header.
#pragma once

#include "tools/cli/option_kinds.h"

namespace ingot::tools {

inline void add_keygen(CLI::App& parent) {
  const auto [app, command] = add_command<KeygenCommand>(
      parent, "keygen", "Make a private key for signing plans, and its public key",
      "ingot keygen -o release.pem");
  add_path(
      app, "-o", "KEY", command.key,
      "The private key to write (default: ingot-key.pem). The public key's name ends in .pub.pem");
}

inline void add_pubkey(CLI::App& parent) {
  const auto [app, command] = add_command<PubkeyCommand>(
      parent, "pubkey", "Write a key's public half as a C header or a PEM file",
      "ingot pubkey release.pub.pem -o release_key.h");
  add_path(app, "key", "KEY", command.key, "A public or a private key")->required();
  add_path(app, "-o", "FILE", command.output,
           "A .h file, whose array has the file's name; or else a PEM file")
      ->required();
}

// Unlike CLI11's own conversion, this takes "010" for ten and refuses "-1".
inline std::uint32_t parse_counter(const std::string& text) {
  std::uint32_t counter = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), counter);
  if (error == std::errc() && end == text.data() + text.size()) return counter;
  throw CLI::ValidationError(
      "--counter", fmt::format("'{}' is not a whole number from 0 to {}", text, UINT32_MAX));
}

inline void add_sign(CLI::App& parent) {
  const auto [app, command] =
      add_command<SignCommand>(parent, "sign", "Add a signature and a security counter to a plan",
                               "ingot sign model.plan --key release.pem --counter 2");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  add_path(app, "--key", "FILE", command.key, "The private key")->required();
  app.add_option_function<std::string>(
         "--counter",
         [&counter = command.counter](const std::string& text) { counter = parse_counter(text); },
         "A device that installs this plan refuses lower counters from then on (default: the "
         "plan's own, or 0)")
      ->type_name("N");
  add_path(app, "-o", "PLAN", command.output,
           "The signed plan to write (default: the plan itself)");
}

inline void add_verify(CLI::App& parent) {
  const auto [app, command] = add_command<VerifyCommand>(
      parent, "verify", "Check a plan's signature, and show its security counter",
      "ingot verify model.plan --key release.pub.pem");
  add_path(app, "plan", "FILE", command.plan, "The plan")->required();
  add_path(app, "--key", "FILE", command.key, "The public or the private key")->required();
}

}  // namespace ingot::tools
