# Writes completions for fish.
function quoted(plain) { return "'" escaped(plain, "\\'", "\\") "'" }

END {
  print "complete -c " program " -l help\ncomplete -c " program " -l version"
  for (i = 1; i <= count; i++) {
    if (kind[i] == "command") {
      line = "-f -n __fish_use_subcommand -a " name[i]
    } else if (kind[i] == "flag") {
      line = name[i]
      sub(/^--?/, name[i] ~ /^--/ ? "-l " : "-s ", line)
      if (owner[i] != "") line = line " -n '__fish_seen_subcommand_from " owner[i] "'"
      if (value[i] != "") line = line (takes_path[i] ? " -r" : " -x")
      if (choices[i] option_words[i] != "") line = line " -f -a " quoted(choices[i] option_words[i])
    } else {
      continue
    }
    print "complete -c " program " " line " -d " quoted(text[i])
  }
}
