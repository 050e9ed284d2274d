package statement

import (
	"regexp"
	"strings"
)

var (
	// fonts gives each command's opening tag.
	fonts = table(`
		textbf=b bf=b bfseries=b emph=i em=i textit=i it=i itshape=i textsl=i sl=i
		texttt=code tt=code ttfamily=code t=code underline=u uline=u sout=s
		textsuperscript=sup textsubscript=sub textsc=span_class="caps" sc=span_class="caps" scshape=span_class="caps"
		textsf=span_class="sans" sf=span_class="sans" centerline=center
		tiny=small scriptsize=small footnotesize=small small=small large=big Large=big LARGE=big huge=big Huge=big`)
	isDeclaration = regexp.MustCompile(`^(?i:..|.*(series|shape|family|size)|tiny|small|large|huge)$`)

	accents = map[string]string{
		"`": "\u0300", "'": "\u0301", "^": "\u0302", "~": "\u0303", "=": "\u0304", "u": "\u0306", ".": "\u0307",
		`"`: "\u0308", "r": "\u030a", "H": "\u030b", "v": "\u030c", "d": "\u0323", "c": "\u0327", "k": "\u0328",
	}

	// The longer of two ligatures with one start comes first.
	ligatures = [][2]string{
		{"---", "—"}, {"--", "–"}, {"``", "“"}, {"''", "”"}, {"`", "‘"}, {"'", "’"}, {"<<", "«"}, {">>", "»"},
	}

	textSymbols = table(`
		aa=å AA=Å ae=æ AE=Æ o=ø O=Ø oe=œ OE=Œ ss=ß l=ł L=Ł i=ı dh=ð DH=Ð th=þ TH=Þ S=§ P=¶ og=« fg=»
		dots=… ldots=… textellipsis=… textbackslash=\ textasciitilde=~ textasciicircum=^ textbar=| textless=<
		textgreater=> textquotesingle=' textquotedbl=" textendash=– textemdash=— textbullet=• textdegree=°
		textbraceleft={ textbraceright=} textdollar=$ texttrademark=™ textregistered=® copyright=© textcopyright=©
		pounds=£ euro=€ texteuro=€ dag=† checkmark=✓ textvisiblespace=␣ guillemotleft=« guillemotright=» No=№
		LaTeX=LaTeX TeX=TeX ,=_ ;=_ :=_ quad=_ qquad=_ space=_ enspace=_ hfill=_ -= /= @= !=`)

	// ignored gives the number of arguments of commands that mean nothing on a web page.
	ignored = table(`
		problemname=1 label=1 end=1 usepackage=1 usetikzlibrary=1 documentclass=1 graphicspath=1 lstset=1 exmpfile=2
		vspace=1 hspace=1 phantom=1 setlength=2 addtolength=2 setcounter=2 rule=2 color=1 pagestyle=1 thispagestyle=1
		parbox=1 raisebox=1 scalebox=1 resizebox=2 colorbox=1 captionsetup=1 selectlanguage=1 displaysample=1
		noindent=0 indent=0 centering=0 raggedright=0 raggedleft=0 smallskip=0 medskip=0 bigskip=0 vfill=0 hline=0
		newpage=0 clearpage=0 pagebreak=0 nopagebreak=0 relax=0 protect=0 xspace=0 makeatletter=0 makeatother=0
		normalsize=0 normalfont=0 rm=0 rmfamily=0 sloppy=0 leavevmode=0 makebox=0 framebox=0 strut=0 hrule=0`)

	addressEscapes = strings.NewReplacer(`\%`, "%", `\#`, "#", `\&`, "&", `\_`, "_", `\~`, "~", `\$`, "$")
)

// words are those that LaTeX classes supply, in the statement's own language.
type words map[string]string

//nolint:misspell // These are not English.
var wordsByLanguage = map[string]string{
	"en": "Input|Output|Interaction|Scoring|Note|Explanation|Constraints|Figure|Table",
	"zh": "输入格式|输出格式|交互方式|评分方式|说明|样例解释|数据范围|图|表",
	"ru": "Входные данные|Выходные данные|Протокол взаимодействия|Система оценки|Примечание|Пояснение|Ограничения|Рис.|Таблица",
	"uk": "Вхідні дані|Вихідні дані|Протокол взаємодії|Оцінювання|Примітка|Пояснення|Обмеження|Рис.|Таблиця",
	"de": "Eingabe|Ausgabe|Interaktion|Bewertung|Hinweis|Erklärung|Beschränkungen|Abbildung|Tabelle",
	"es": "Entrada|Salida|Interacción|Puntuación|Nota|Explicación|Restricciones|Figura|Tabla",
	"fr": "Entrée|Sortie|Interaction|Barème|Remarque|Explication|Contraintes|Figure|Tableau",
	"sv": "Indata|Utdata|Interaktion|Poängsättning|Anmärkning|Förklaring|Begränsningar|Figur|Tabell",
}

func wordsIn(language string) words {
	base, _, _ := strings.Cut(language, "-")
	list, found := wordsByLanguage[base]
	if !found {
		list = wordsByLanguage["en"]
	}
	keys := []string{"Input", "Output", "Interaction", "Scoring", "Note", "Explanation", "Constraint", "figure", "table"}
	w := words{}
	for i, word := range strings.Split(list, "|") {
		w[keys[i]] = word
	}
	return w
}
