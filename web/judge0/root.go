package judge0

import (
	"net"

	"github.com/valyala/fasthttp"
)

// AtRoot puts Prefix before the path of each request that came to the listener.
// So the API is at its root, and nothing else can be reached through it.
func AtRoot(listener net.Listener, next fasthttp.RequestHandler) fasthttp.RequestHandler {
	root, _ := listener.Addr().(*net.TCPAddr)
	return func(c *fasthttp.RequestCtx) {
		if local, tcp := c.LocalAddr().(*net.TCPAddr); tcp && local.Port == root.Port && (root.IP.IsUnspecified() || root.IP.Equal(local.IP)) {
			c.Request.SetRequestURI(Prefix + string(c.URI().RequestURI()))
		}
		next(c)
	}
}
