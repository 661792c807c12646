# Writes completions for zsh.
function quoted(plain) { return "\"" escaped(plain, "\\\"$`", "\\") "\"" }

function arguments(subcommand,    at, joint, tail) {
  print "  _arguments \\"
  for (at = 1; at <= count; at++) {
    if (kind[at] != "flag" || owner[at] != subcommand) continue
    joint = value[at] == "" ? "" : "="
    tail = choices[at] != "" ? "(" choices[at] ")" : takes_path[at] ? "_files" : " "
    tail = value[at] == "" ? "" : ":value:" tail
    if (option_words[at] != "") {
      joint = "=-"
      tail = "::option:(" option_words[at] ")"
    }
    print "    " quoted("*" name[at] joint "[" escaped(text[at], "\\[]", "\\") "]" tail) " \\"
  }
  print "    '*:file:_files'"
}

END {
  print "#compdef " program
  if (commands == "") {
    arguments("")
    exit
  }
  print "if ((CURRENT == 2)); then\n  local -a subcommands=("
  for (i = 1; i <= count; i++)
    if (kind[i] == "command") print "    " quoted(name[i] ":" text[i])
  print "  )\n  _describe command subcommands\n  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in"
  for (i = 1; i <= count; i++)
    if (kind[i] == "command") {
      print name[i] ")"
      arguments(name[i])
      print "  ;;"
    }
  print "esac"
}
