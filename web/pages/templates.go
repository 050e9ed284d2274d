package pages

import (
	"bytes"
	"fmt"
	"html/template"
	"io/fs"
	"regexp"
	"slices"
	"sync"

	"gavel/assets"
	"gavel/web/route"
)

// execute renders one part of a page's template by itself.
func (l *locale) execute(prefix route.Prefix, name, part string, data any) ([]byte, error) {
	t, err := l.template(name)
	if err != nil {
		return nil, err
	}
	// Templates need a deep stack, which the goroutine of an open page's connection would keep.
	var out bytes.Buffer
	var rendering sync.WaitGroup
	rendering.Go(func() {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic in the template %s: %v", name, cause)
			}
		}()
		err = t.ExecuteTemplate(&out, part, data)
	})
	rendering.Wait()
	return prefix.Links(out.Bytes()), err
}

// template is a page with the layout and the parts that pages share.
func (l *locale) template(name string) (*template.Template, error) {
	cached, _ := l.templates.Load(name)
	if t, ok := cached.(*template.Template); ok {
		return t, nil
	}
	t := template.New(name).Funcs(functions).Funcs(template.FuncMap{"t": l.translate, "term": l.term, "say": l.say})
	for _, file := range slices.Concat([]string{"layout.html"}, must(fs.Glob(assets.Templates, "*parts.html")), []string{name + ".html"}) {
		source, err := fs.ReadFile(assets.Templates, file)
		if err == nil {
			_, err = t.New(file).Parse(l.fillConstants(string(source)))
		}
		if err != nil {
			return nil, err
		}
	}
	l.templates.Store(name, t)
	return t, nil
}

var constantAction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{(t|static) "([^"]+)"\}\}`) })

// fillConstants writes plain messages and the addresses of static files into a template's
// source. They are most of its actions, and an action costs as much as a kilobyte of text.
func (l *locale) fillConstants(source string) string {
	return constantAction().ReplaceAllStringFunc(source, func(action string) string {
		call := constantAction().FindStringSubmatch(action)
		if call[1] == "static" {
			return staticPath(call[2])
		}
		text, err := l.translate(call[2])
		if err != nil {
			return action // which fails with its place in the template
		}
		return template.HTMLEscapeString(text)
	})
}
