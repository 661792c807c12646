cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

# Adds to the caller's `flags`. A target becomes its `tool`; the depfile names any other program.
function(_bufd_add_fallback program)
  if(TARGET "${program}")
    set(tool "${program}" PARENT_SCOPE)
    set(program "$<TARGET_FILE:${program}>")
  elseif(program MATCHES "/")
    cmake_path(ABSOLUTE_PATH program NORMALIZE)
  endif()
  if(NOT program STREQUAL "")
    list(APPEND flags "--fallback=${program}")
    set(flags "${flags}" PARENT_SCOPE)
  endif()
endfunction()

# bufd_compile(<target> SOURCES <file>... [PIPELINE <text>] [DIALECTS <file>...] [OPTIONS <flag>...]
#              [FALLBACK <target or program>] [OUTPUT_DIRECTORY <folder>] [OUTPUTS <variable>]
#              [EXCLUDE_FROM_ALL])
#
# Adds a target that runs bufd-opt on each source. docs/build-systems.md has the details.
function(bufd_compile target)
  cmake_parse_arguments(PARSE_ARGV 1 arg
    "EXCLUDE_FROM_ALL" "PIPELINE;FALLBACK;OUTPUT_DIRECTORY;OUTPUTS" "SOURCES;DIALECTS;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "bufd_compile(${target}) does not take: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_SOURCES)
    message(FATAL_ERROR "bufd_compile(${target}) needs SOURCES")
  endif()
  if(NOT DEFINED arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY "${target}.out")
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

  set(flags ${arg_OPTIONS})
  set(argument_files ${arg_OPTIONS})
  list(FILTER argument_files INCLUDE REGEX "^(@|--flagfile=)")
  list(TRANSFORM argument_files REPLACE "^(@|--flagfile=)(.*)" "\\2")
  if(DEFINED arg_PIPELINE)
    # No generator can write a command that holds a line break.
    string(REGEX REPLACE "[\r\n]" " " pipeline "${arg_PIPELINE}")
    list(APPEND flags "--pass-pipeline=${pipeline}")
  endif()
  set(tool "")
  _bufd_add_fallback("${arg_FALLBACK}")
  set(dialects "")
  foreach(dialect IN LISTS arg_DIALECTS)
    cmake_path(ABSOLUTE_PATH dialect NORMALIZE)
    list(APPEND dialects "${dialect}")
    list(APPEND flags "--dialect-file=${dialect}")
  endforeach()

  set(outputs "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(IS_PREFIX CMAKE_CURRENT_SOURCE_DIR "${source}" in_sources)
    cmake_path(IS_PREFIX CMAKE_CURRENT_BINARY_DIR "${source}" generated)
    if(in_sources AND NOT generated)
      cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE name)
    else()
      cmake_path(GET source FILENAME name)
    endif()
    cmake_path(SET output NORMALIZE "${arg_OUTPUT_DIRECTORY}/${name}")
    if(output STREQUAL source OR output IN_LIST outputs)
      message(FATAL_ERROR "bufd_compile(${target}): '${output}' is a source, or the output of two")
    endif()
    cmake_path(GET output PARENT_PATH folder)
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND bufd::opt "${source}" -o "${output}" "--depfile=${output}.d" --depfile-format=cmake
              ${flags}
      DEPENDS bufd::opt "${source}" ${dialects} ${argument_files} ${tool}
      DEPFILE "${output}.d"
      COMMENT "Compiling ${name} with bufd"
      VERBATIM)
    list(APPEND outputs "${output}")
  endforeach()

  add_custom_target(${target} ALL DEPENDS ${outputs})
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ${arg_EXCLUDE_FROM_ALL})
  if(DEFINED arg_OUTPUTS)
    set(${arg_OUTPUTS} "${outputs}" PARENT_SCOPE)
  endif()
endfunction()

cmake_policy(POP)
