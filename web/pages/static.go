package pages

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"path"
	"sync"

	"github.com/gofiber/fiber/v2"

	"gavel/assets"
	"gavel/web/route"
)

// staticVersion is part of every static file's address, so that browsers keep the
// files for good and still get new ones after an upgrade.
var staticVersion = sync.OnceValue(func() string {
	hash := sha256.New()
	// Embedded files cannot fail to be read, and folders add nothing.
	_ = fs.WalkDir(assets.Static, ".", func(name string, _ fs.DirEntry, _ error) error {
		data, _ := fs.ReadFile(assets.Static, name)
		hash.Write(data)
		return nil
	})
	return hex.EncodeToString(hash.Sum(nil)[:4])
})

func staticPath(name string) string { return "/static/" + staticVersion() + "/" + name }

// built reports whether a browser library was built into this binary.
func built(library string) bool {
	_, err := fs.Stat(assets.Static, library)
	return err == nil
}

func serveStatic(r *route.Request) error {
	name := r.Params("*")
	data, err := fs.ReadFile(assets.Static, name)
	if err != nil {
		return fiber.ErrNotFound
	}
	if r.Params("version") == staticVersion() {
		r.Set(fiber.HeaderCacheControl, "public, max-age=31536000, immutable")
	}
	return r.Type(path.Ext(name)).Send(data)
}
