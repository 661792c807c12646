# Writes a man page.
function roff(plain) {
  gsub(/\\/, "\\\\e", plain)
  return "\\&" escaped(plain, "-", "\\")
}

function entry(at, separator) {
  print ".TP\n\\fB" roff(name[at]) "\\fR" (value[at] == "" ? "" : separator "\\fI" roff(value[at]) "\\fR")
  print roff(text[at])
}

function heading(line,    title) {
  match(line, /^[A-Za-z]+/)
  print ".SH " toupper(substr(line, 1, RLENGTH))
  if (RLENGTH + 1 < length(line))
    print roff(line)
}

END {
  purpose["bufd"] = "run and control the daemon of a compiler service for MLIR"
  purpose["bufd-opt"] = "bufferize and outline MLIR modules"
  purpose["bufd-lsp"] = "language server for MLIR files"
  printf ".TH %s 1 %s \"bufd %s\" \"User Commands\"\n", toupper(program), date, version
  print ".SH NAME\n" escaped(program " - " purpose[program], "-", "\\") "\n.SH SYNOPSIS"
  for (i = 1; kind[i] == "usage"; i++)
    print (i > 1 ? ".br\n" : "") roff(text[i])
  print ".SH DESCRIPTION"
  for (first = ++i; i <= count; i++) {
    if (kind[i] == "heading") {
      heading(text[i])
    } else if (kind[i] == "command") {
      print ".SS " program " " name[i] "\n" roff(text[i])
    } else if (kind[i] == "flag") {
      entry(i, " ")
    } else if (kind[i] == "option") {
      if (kind[i - 1] != "option") print ".RS"
      entry(i, "=")
      if (kind[i + 1] != "option") print ".RE"
    } else if (text[i] != "") {
      print (i > first && text[i - 1] == "" ? ".PP\n" : "") roff(text[i])
    }
  }
  print ".SH SEE ALSO"
  for (i = split(programs, others); i > 0; i--)
    if (others[i] != program) print ".BR " escaped(others[i], "-", "\\") " (1),"
  print "and the manual in\n.IR \"" roff(manual) "\" ."
}
