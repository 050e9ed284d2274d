package e2e

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"gavel/web/servertest"
)

// sitePrefix is where TestPermissions has its server, so that every route is held to it.
const sitePrefix = "/school/judge"

const underPrefix = "server.prefix = '" + sitePrefix + "'\n"

// strayLinks lists what would lead a browser out of the prefix, or into it twice.
func strayLinks(reply servertest.Reply) (strays []string) {
	note := func(where, link string) {
		if strings.HasPrefix(link, "/") && (!strings.HasPrefix(link+"/", sitePrefix+"/") || strings.Count(link, sitePrefix) > 1) {
			strays = append(strays, where+" "+link)
		}
	}
	note("Location", reply.Header.Get("Location"))
	for _, cookie := range (&http.Response{Header: reply.Header}).Cookies() {
		note("the cookie "+cookie.Name, cookie.Path)
	}
	if !strings.HasPrefix(reply.Header.Get("Content-Type"), "text/html") {
		return strays
	}
	for page := html.NewTokenizer(bytes.NewReader(reply.Body)); page.Next() != html.ErrorToken; {
		for _, a := range page.Token().Attr {
			if !slices.Contains([]string{"value", "data-starter", "data-tex", "data-draft"}, a.Key) {
				note(a.Key, a.Val)
			}
		}
	}
	return strays
}

func TestAStrayLinkIsNoticed(t *testing.T) {
	reply := servertest.Reply{
		Header: http.Header{"Content-Type": {"text/html"}, "Location": {"/"}, "Set-Cookie": {"a=b; Path=/"}},
		Body:   []byte(`<a href=/x data-new="/y"><a href="` + sitePrefix + `/z"><a href="` + sitePrefix + sitePrefix + `">`),
	}
	equal(t, "strays", len(strayLinks(reply)), 5)
}

func TestScriptsAndStylesNameNoPathFromTheRoot(t *testing.T) {
	scripts, _ := filepath.Glob("../../assets/static/scripts/*.js")
	styles, _ := filepath.Glob("../../assets/static/*.css")
	if len(scripts) == 0 || len(styles) == 0 {
		t.Fatal("found no files")
	}
	for _, name := range append(scripts, styles...) {
		text, err := os.ReadFile(name)
		check(t, err)
		for _, path := range regexp.MustCompile("(?:[\"'`]|url\\()/[a-z][\\w/-]+").FindAll(text, -1) {
			t.Errorf("%s has %s: start it with the root of client.js, or make it relative", name, path)
		}
	}
}

func TestThePrefixIsOptionalOnTheWayInAndLeavesTextAlone(t *testing.T) {
	s, ada := start(t, underPrefix)
	source := `# <a href="/problems">` + "\n" + adder
	sent := ada.Send("sum", "python", source).Want(http.StatusAccepted)
	equal(t, "Location", sent.Header.Get("Location"), sitePrefix+submission(sent.Submission().ID))
	ada.Get("/submissions/1").Want(http.StatusOK, "href=&#34;/problems&#34;", `href="`+sitePrefix+`/problems/sum"`)
	ada.Get("/api/v1/openapi.json").Want(http.StatusOK, `"servers":[{"url":"`+sitePrefix+`"}]`)
	ada.Get("").Want(http.StatusOK, "Problems")
	ada.Get("0/problems").Want(http.StatusNotFound)
	equal(t, "the way to sign in", s.Anonymous().Get("/problems?page=2").Header.Get("Location"), sitePrefix+"/sign-in?next=%2Fproblems%3Fpage%3D2")

	s.URL = "http://" + s.Address
	ada.Get("/problems").Want(http.StatusOK, `href="`+sitePrefix+`/problems/sum"`)
}
