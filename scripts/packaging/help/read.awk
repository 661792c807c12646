# Reads a program's --help, for one of the scripts beside this one to write out. Line i has kind[i]:
#   usage, text, heading  text[i]
#   command               name[i] and text[i]
#   flag                  name[i] with its dashes, value[i], text[i], and owner[i]: its command or ""
#   option                name[i], value[i], text[i], and owner[i]: the flag of its pass

function add(new_kind, new_text) {
  kind[++count] = new_kind
  sub(/^ +/, "", new_text)
  text[count] = new_text
}

function add_entry(new_kind, new_owner,    rest, entry_name, entry_value) {
  rest = $0
  sub(/^ +/, "", rest)
  match(rest, /^[^ =]+/)
  entry_name = substr(rest, 1, RLENGTH)
  rest = substr(rest, RLENGTH + 1)
  if (match(rest, /^(=[^ ]+| [A-Z][A-Z:]*( |$))/)) {
    entry_value = substr(rest, 2, RLENGTH - 1)
    sub(/ $/, "", entry_value)
    rest = substr(rest, RLENGTH + 1)
  }
  # This default follows the memory of the machine that prints it.
  if (entry_name == "--max-total-bytes")
    sub(/ \(default: [0-9]+\)/, "", rest)
  add(new_kind, rest)
  name[count] = entry_name
  value[count] = entry_value
  owner[count] = new_owner
}

# The words that a value can be, or "".
function choices(i,    words) {
  words = value[i]
  return gsub(/\|/, " ", words) ? words : ""
}

function takes_path(i) { return value[i] ~ /^(FILE|FOLDER|DIR|PATH)$/ }

# The options of the pass on line i, as words that can follow its "=".
function option_words(i,    words) {
  for (i++; kind[i] == "option"; i++)
    words = words (words == "" ? "" : " ") name[i] (value[i] == "" ? "" : "=")
  return words
}

# Puts `escape` before each character of `plain` that is one of `special`.
function escaped(plain, special, escape,    result, at, c) {
  for (at = 1; at <= length(plain); at++) {
    c = substr(plain, at, 1)
    result = result (index(special, c) ? escape : "") c
  }
  return result
}

/^[Uu]sage: / || (kind[count] == "usage" && /^ /) { sub(/^[Uu]sage:/, ""); add("usage", $0); next }
$1 == program && $2 ~ /^[a-z]+$/ && /^[^ ].*  / {
  command = $2
  commands = commands (commands == "" ? "" : " ") command
  sub(/^.*  /, "")
  add("command", $0)
  name[count] = command
  next
}
/^  -/ { add_entry("flag", command); flag = name[count]; next }
/^      [a-z]/ { add_entry("option", flag); next }
/^ / && kind[count] ~ /flag|option/ { sub(/^ +/, text[count] == "" ? "" : " "); text[count] = text[count] $0; next }
/^[A-Z].*:$/ && text[count] == "" { add("heading", $0); next }
{ add("text", $0) }
