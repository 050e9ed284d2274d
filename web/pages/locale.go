package pages

import (
	"cmp"
	"io/fs"
	"sync"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/gofiber/fiber/v2"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"

	"gavel/assets"
	"gavel/web/pages/phrases"
	"gavel/web/route"
)

const localeCookie = "gavel_locale"

// locale is one human language of the site, with the templates bound to it.
type locale struct {
	Tag, Name string
	localizer func() *i18n.Localizer
	phrases   func() phrases.Book
	templates sync.Map // by name
}

// locales has one entry for each tag among the files of translations. The first is the default.
var locales = []*locale{newLocale("en", "English"), newLocale("zh-Hans", "简体中文")}

func newLocale(tag, name string) *locale {
	return &locale{Tag: tag, Name: name, phrases: sync.OnceValue(func() phrases.Book { return must(phrases.Read(tag)) }), localizer: sync.OnceValue(func() *i18n.Localizer {
		bundle := i18n.NewBundle(language.Make(tag))
		for _, name := range must(fs.Glob(assets.Translations, "*"+tag+".toml")) {
			bundle.MustAddMessages(language.Make(tag), readMessages(name)...)
		}
		return i18n.NewLocalizer(bundle, tag)
	})}
}

// readMessages takes every key of a section for a message. go-i18n's own reader would
// refuse the whole file over a key such as "zero" or "description".
func readMessages(file string) (messages []*i18n.Message) {
	var sections map[string]map[string]any
	must(toml.DecodeFS(assets.Translations, file, &sections))
	for section, texts := range sections {
		for name, text := range texts {
			message := i18n.MustNewMessage(text)
			message.ID = section + "." + name
			messages = append(messages, message)
		}
	}
	return messages
}

// must is for reading embedded files, which fails only if the binary was built from broken ones.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var localeMatcher = sync.OnceValue(func() language.Matcher {
	var tags []language.Tag
	for _, l := range locales {
		tags = append(tags, language.Make(l.Tag))
	}
	return language.NewMatcher(tags)
})

func askedLanguages(r *route.Request) [2]string {
	return [2]string{r.Cookies(localeCookie), r.Get(fiber.HeaderAcceptLanguage)}
}

func localeOf(r *route.Request) *locale {
	asked := askedLanguages(r)
	_, best := language.MatchStrings(localeMatcher(), asked[:]...)
	return locales[best]
}

func chooseLocale(r *route.Request) error {
	remember(r, localeCookie, language.Make(r.Params("tag")).String())
	return seeOther(r, nextPath(r))
}

// remember keeps a preference in the browser.
func remember(r *route.Request, name, value string) {
	const year = 365 * 24 * time.Hour
	r.SetCookie(name, value, time.Now().Add(year))
}

// translate takes the message's fields as name, value, name, value. Count chooses the plural form.
func (l *locale) translate(id string, pairs ...any) (string, error) {
	fields := map[any]any{}
	for i := 0; i+1 < len(pairs); i += 2 {
		fields[pairs[i]] = pairs[i+1]
	}
	return l.localizer().Localize(&i18n.LocalizeConfig{MessageID: id, TemplateData: fields, PluralCount: fields["Count"]})
}

// term translates a name that another package defines, or leaves a new one as it is.
func (l *locale) term(section, name string) string {
	translated, _ := l.translate(section + "." + name)
	return cmp.Or(translated, name)
}

// say translates what the service or the judge has said.
func (l *locale) say(text string) string { return l.phrases().Say(text) }
