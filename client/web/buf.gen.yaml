# The types that the page is checked against. No generated code is served.
version: v2
clean: true
inputs:
  - directory: ../../proto
plugins:
  - local: node_modules/.bin/protoc-gen-es
    out: generated
    opt: [target=dts, json_types=true, import_extension=js]
