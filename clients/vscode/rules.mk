# `make vsix`, and the extension's lint. See docs/editors.md.
VSIX := $(BUILD)/bufd.vsix
NODE_PACKAGES := clients/vscode/node_modules/.package-lock.json

.PHONY: vsix vscode-packages
vsix: $(VSIX)
vscode-packages: $(NODE_PACKAGES)

$(NODE_PACKAGES): clients/vscode/package-lock.json
	cd clients/vscode && npm ci --no-audit --no-fund --loglevel=error

$(VSIX): $(NODE_PACKAGES) $(wildcard $(addprefix clients/vscode/,src/* *.json build.mjs README.md))
	@mkdir -p $(@D)
	cd clients/vscode && node build.mjs '$(abspath $@)'

# Nothing else in the project needs Node.js.
ifneq ($(shell command -v npm)$(filter true,$(CI)),)
lint-typescript: $(NODE_PACKAGES)
	cd clients/vscode && npm run --silent lint
else
lint-typescript:
	@echo "skip  lint of the VS Code extension: npm is missing"
endif
