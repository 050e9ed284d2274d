package browser

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"gavel/web/servertest"
)

func TestTheSiteWorksBehindAProxyUnderAPrefix(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{Config: "server.prefix = '/judge/'\nadmit.proxies = ['127.0.0.1']\n"})
	s.Admin.Get("/").Want(http.StatusOK, "/problems/maze")
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: s.Address})
		r.SetXForwarded()
		r.Out.Host = r.In.Host
	}, ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }}
	routes := http.NewServeMux()
	routes.Handle("/judge/", proxy)
	routes.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s is outside the prefix", r.URL) })
	front := httptest.NewServer(routes)
	t.Cleanup(front.Close)

	pauseJudging(s, true)
	b := newBrowser(t, s)
	b.site = strings.Replace(front.URL, "127.0.0.1", host, 1) + "/judge"
	b.open("/problems/maze")
	b.signIn("admin", servertest.AdminPassword)
	b.until(`document.querySelector(".statement img").naturalWidth`, "280")
	b.follow(".brand")
	b.follow(`a[href$="/problems/sum"]`)
	b.typePython(rightCode)
	b.click("#run-samples")
	b.see(".trial", "Sample 1 Accepted")
	b.click(submitButton)
	b.see(".outcome", "Number 1 in the queue")
	pauseJudging(s, false)
	b.see("#verdict", "Accepted")
	b.follow(`footer [lang="zh-Hans"]`)
	b.see("#verdict", "答案正确")
	b.open("/tokens")
	b.follow(`form[action="/judge/tokens"] button`)
	b.see("main", b.site+"/api/v1/problems")
	b.follow("#sign-out button")
	b.see("h1", "登录")
}
