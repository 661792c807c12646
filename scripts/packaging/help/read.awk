# Reads a program's --help, for one of the scripts beside this one to write out. Line i has kind[i]:
#   usage, text, heading  text[i]
#   command               name[i] and text[i]
#   flag                  name[i] with its dashes, value[i], text[i], and owner[i]: its command or ""
#   option                name[i], value[i], text[i], and owner[i]: the flag of its pass
# A flag also has takes_path[i], choices[i]: the words that its value can be, and option_words[i]:
# those that can follow the "=" of a pass. Before the first line and after the last, kind is "".

BEGIN {
  count = 0
  commands = command = kind[0] = text[0] = ""
}

function add(new_kind, new_text) {
  kind[++count] = new_kind
  kind[count + 1] = ""
  sub(/^ +/, "", new_text)
  text[count] = new_text
}

function joined(words, word) { return words (words == "" ? "" : " ") word }

function add_entry(new_kind, new_owner,    rest, entry_name, entry_value) {
  rest = $0
  sub(/^ +/, "", rest)
  match(rest, /^[^ =]+/)
  entry_name = substr(rest, 1, RLENGTH)
  sub(/^[^ =]+/, "", rest)
  entry_value = ""
  if (match(rest, /^(=[^ ]+| [A-Z][A-Z:]*( |$))/)) {
    entry_value = substr(rest, 2, RLENGTH - 1)
    sub(/ $/, "", entry_value)
    sub(/^.[^ ]+/, "", rest)
  }
  # This default follows the memory of the machine that prints it.
  if (entry_name == "--max-total-bytes")
    sub(/ \(default: [0-9]+\)/, "", rest)
  add(new_kind, rest)
  name[count] = entry_name
  value[count] = entry_value
  owner[count] = new_owner
  takes_path[count] = entry_value ~ /^(FILE|FOLDER|DIR|PATH)$/
  choices[count] = gsub(/\|/, " ", entry_value) ? entry_value : ""
  option_words[count] = ""
}

# Puts `escape` before each character of `plain` that is one of `special`.
function escaped(plain, special, escape,    result, at, c) {
  result = ""
  for (at = 1; at <= length(plain); at++) {
    c = substr(plain, at, 1)
    result = result (index(special, c) ? escape : "") c
  }
  return result
}

/^[Uu]sage: / || (kind[count] == "usage" && /^ /) { sub(/^[Uu]sage:/, ""); add("usage", $0); next }
NF > 1 && $1 == program && $2 ~ /^[a-z]+$/ && /^[^ ].*  / {
  command = $2
  commands = joined(commands, command)
  sub(/^.*  /, "")
  add("command", $0)
  name[count] = command
  next
}
/^  -/ { add_entry("flag", command); flag = count; next }
/^      [a-z]/ {
  add_entry("option", name[flag])
  option_words[flag] = joined(option_words[flag], name[count] (value[count] == "" ? "" : "="))
  next
}
/^ / && kind[count] ~ /flag|option/ { sub(/^ +/, text[count] == "" ? "" : " "); text[count] = text[count] $0; next }
/^[A-Z].*:$/ && text[count] == "" { add("heading", $0); next }
{ add("text", $0) }
