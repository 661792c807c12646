# Writes completions for bash. Where they offer nothing, it offers file names.

# compgen expands its words once more.
function quoted(words) { return "'" escaped(words, "$`\\", "\\") "'" }

function flags_of(subcommand,    at, words) {
  words = ""
  for (at = 1; at <= count; at++)
    if (kind[at] == "flag" && owner[at] == subcommand) words = joined(words, name[at])
  return words == "" && subcommand == "" ? "--help --version" : words
}

END {
  handler = "_" program
  gsub(/-/, "_", handler)
  print handler "() {"
  print "  local word=$2 flag=$3 joint=' ' command=" (commands == "" ? "" : "${COMP_WORDS[1]}") " words="
  print "  # bash makes a word of each '='."
  print "  if [[ ${COMP_WORDS[COMP_CWORD]} == = ]]; then"
  print "    word= flag=${COMP_WORDS[COMP_CWORD - 1]} joint=="
  print "  elif [[ $flag == = ]]; then"
  print "    flag=${COMP_WORDS[COMP_CWORD - 2]} joint=="
  print "  fi"
  print "  case $command:$flag$joint in"
  if (commands != "")
    print "    *) ((COMP_CWORD > 1)) || words='" commands " --help --version' ;;&"
  for (i = 1; i <= count; i++) {
    if (kind[i] != "flag") continue
    if (choices[i] != "")
      print "    " owner[i] ":" name[i] "?) words=" quoted(choices[i]) " ;;"
    else if (option_words[i] != "")
      print "    " owner[i] ":" name[i] "=) words=" quoted(option_words[i]) " ;;"
  }
  for (i = 1; i <= count; i++)
    if (kind[i] == "command")
      print "    " name[i] ":*) [[ $word != -* ]] || words=" quoted(flags_of(name[i])) " ;;"
  if (commands == "")
    print "    *) [[ $word != -* ]] || words=" quoted(flags_of("")) " ;;"
  print "  esac"
  print "  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")"
  print "  [[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace"
  print "}\ncomplete -o default -F " handler " " program
}
