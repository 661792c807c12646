# The pipeline is in a file of its own, so that a change to it is a change to a prerequisite.
BUFD_OPT ?= bufd-opt

all: out/store.mlir out/filter.mlir

out/filter.mlir: DIALECTS = --dialect-file=dsp.json

out/%.mlir: %.mlir pipeline.args
	@mkdir -p out
	$(BUFD_OPT) @pipeline.args $(DIALECTS) '$<' -o '$@' --depfile='$@.d'

# Make would split the names from $(wildcard) at their spaces, but not those from a pattern.
-include out/*.d
