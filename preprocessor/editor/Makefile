# Packs the extension for `make vsix` at the top, which sets BUILD and VERSION. A .vsix is a zip file with two manifests.

$(if $(and $(BUILD),$(VERSION)),,$(error run 'make vsix' at the top of the repository))

STAGE = $(BUILD)/vsix
SHIPPED = $(wildcard *.js) directive.tmLanguage.json README.md
STAMP = sed 's/"0\.0\.0"/"$(VERSION)"/'

$(BUILD)/gputune-$(VERSION).vsix: $(SHIPPED) package.json $(wildcard package/*) Makefile
	rm -rf $(STAGE) && mkdir -p $(STAGE)/extension
	cp $(SHIPPED) $(STAGE)/extension
	$(STAMP) package.json > $(STAGE)/extension/package.json
	$(STAMP) package/extension.vsixmanifest > $(STAGE)/extension.vsixmanifest
	cp package/content_types.xml '$(STAGE)/[Content_Types].xml'
	cd $(STAGE) && python3 -m zipfile --create $@ *
	rm -rf $(STAGE)

.DELETE_ON_ERROR:
