package route

import (
	"crypto/rand"

	"github.com/gofiber/fiber/v2"
)

const (
	// ViewerPolicy is for a picture or a PDF, around which a browser puts styles of its own.
	ViewerPolicy = "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; " +
		"base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
	// ContentPolicy lets a page use nothing from elsewhere, and no script or style sheet in its
	// text. Style attributes stay: formulas, statements and balloon colours need them.
	ContentPolicy = ViewerPolicy + "; style-src-elem 'self'"
)

// AllowStyleSheet returns a nonce with which a script of this page may add a style sheet.
func (r *Request) AllowStyleSheet() (nonce string) {
	nonce = rand.Text()
	r.Set(fiber.HeaderContentSecurityPolicy, ContentPolicy+" 'nonce-"+nonce+"'")
	return nonce
}
