cmake_minimum_required(VERSION 3.20)
project(kernels LANGUAGES NONE)
find_package(bufd 0.1 REQUIRED)

set(PASSES "one-shot-bufferize{bufferize-function-boundaries allow-unknown-ops=false}")
bufd_compile(plain SOURCES store.mlir PIPELINE "${PASSES}" OUTPUT_DIRECTORY out)
bufd_compile(signal SOURCES filter.mlir PIPELINE "${PASSES}" DIALECTS dsp.json OUTPUT_DIRECTORY out)
