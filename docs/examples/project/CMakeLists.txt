cmake_minimum_required(VERSION 3.20)
project(kernels LANGUAGES NONE)
find_package(bufd 0.1 REQUIRED)

set(pipeline "one-shot-bufferize{bufferize-function-boundaries allow-unknown-ops=false}")
bufd_compile(plain SOURCES store.mlir PIPELINE "${pipeline}" OUTPUT_DIRECTORY out)
bufd_compile(signal SOURCES filter.mlir PIPELINE "${pipeline}" DIALECTS dsp.json OUTPUT_DIRECTORY out)
