// Package assets holds the scripts, adapters and units that are installed.
package assets

import (
	"embed"
	"strings"
)

//go:embed scripts units adapters/*.ts adapters/hermes/*.py adapters/hermes/*.yaml adapters/openclaw
var files embed.FS

// Render returns an asset with each old text replaced by the new one after it.
// An agent loads one file, so the adapters' shared module is pasted in first.
func Render(name string, oldnew ...string) []byte {
	shared := strings.ReplaceAll(read("adapters/consult.ts"), "export ", "")
	text := strings.Replace(read(name), "import { audit, consult } from \"./consult.ts\";\n", shared, 1)
	return []byte(strings.NewReplacer(oldnew...).Replace(text))
}

func read(name string) string {
	content, err := files.ReadFile(name)
	if err != nil {
		panic(err) // the names are constants of this program
	}
	return string(content)
}
