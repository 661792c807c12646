# Writes completions for zsh.
function quoted(plain) { return "\"" escaped(plain, "\\\"$`", "\\") "\"" }

function arguments(command,    i, joint, tail) {
  print "  _arguments \\"
  for (i = 1; i <= count; i++) {
    if (kind[i] != "flag" || owner[i] != command) continue
    joint = value[i] == "" ? "" : "="
    tail = choices(i) != "" ? "(" choices(i) ")" : takes_path(i) ? "_files" : " "
    tail = value[i] == "" ? "" : ":value:" tail
    if (option_words(i) != "") {
      joint = "=-"
      tail = "::option:(" option_words(i) ")"
    }
    print "    " quoted("*" name[i] joint "[" escaped(text[i], "\\[]", "\\") "]" tail) " \\"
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
