package problem

import (
	"encoding/xml"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func fpsFile(items ...string) string {
	return `<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE fps SYSTEM "fps.dtd"><fps><generator name="x"/>` +
		strings.Join(items, "\n") + "</fps>"
}

func fpsItemOf(more string) string {
	return "<item><title>Sum</title><sample_input>1 2</sample_input><sample_output>3</sample_output>" + more + "</item>"
}

func readItem(t *testing.T, more string) *Problem {
	t.Helper()
	return readOne(t, saved(t, "a.xml", fpsFile(fpsItemOf(more))))
}

func TestFPSItem(t *testing.T) {
	p := readItem(t, `
		<test_output name="b[20]"><![CDATA[x]]]]><![CDATA[>`+"\x01\r\n"+`]]></test_output>
		<test_input name="b[20]">1 &lt; 2</test_input><test_input name="../a"/><test_output name="../a"></test_output>
		<time_limit unit="ms">500</time_limit><memory_limit unit="KB">2048</memory_limit>
		<description><![CDATA[<img src="/up/a.gif"><img src="/up/a.gif.png">]]></description><hint>Add.</hint>
		<img><src>/up/a.gif</src><base64>R0lG
			ODlh</base64></img>
		<source>easy math</source><unknown><deep>x</deep></unknown>
		<solution language="C++">int main(){}</solution><append language="Python">main()</append>
		<spj language="C">int main(){}</spj>`)
	same(t, list(p.Limits.Time, p.Limits.Memory, p.Tags, p.Scoring, outline(&p.Tests)),
		"[500ms 2097152 [easy math] per-test (sample=25 ../a=25 b[20]=50)]")
	last := testsOf(p)[2]
	same(t, list(contentOf(t, last.Input), contentOf(t, last.Answer)), "[1 < 2 x]]>\x01\n]")
	s := p.Statements[0]
	same(t, contentOf(t, s.Text), `<img src="image1.gif"><img src="/up/a.gif.png">`+"\n<p>{{remainingsamples}}</p>\n<h2>Hint</h2>\nAdd.\n")
	same(t, list(contentOf(t, s.Images[0]), p.Includes["python"].Append, p.Checker.Protocol, promises(p)),
		"[GIF89a main() hustoj 1/Main.cpp cpp only[AC PARTIAL]]")
}

func TestFPSPrefixMakesASubtask(t *testing.T) {
	p := readItem(t, `<test_input name="a.1"/><test_input name="a.2"/><test_input name="b"/><test_output/><test_output/><test_output/>`)
	same(t, outline(&p.Tests), "(sample=25 a<50 all-or-nothing>(a.1=25 a.2=25) b=25)")
}

func TestFPSTestlibKeepsItsOrderOfArguments(t *testing.T) {
	same(t, readItem(t, `<spj language="C++">registerTestlibCmd(argc, argv);</spj>`).Checker.Protocol, "polygon")
	same(t, readItem(t, `<spj language="C++">ouf.init(argv[3]); registerTestlibCmd</spj>`).Checker.Protocol, "hustoj")
}

func TestFPSEncodings(t *testing.T) {
	text := fpsFile(fpsItemOf("<title>求和</title>"))
	gbk, err := simplifiedchinese.GBK.NewEncoder().String(text)
	must(t, err)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	for _, file := range []string{"\xef\xbb\xbf" + text, gbk, strings.Replace(gbk, "UTF-8", "gb2312", 1), utf16} {
		same(t, readOne(t, saved(t, "a.xml", file)).Title, "求和")
	}
}

func TestFPSRefusals(t *testing.T) {
	for cause, more := range map[string]string{
		"the test 1 has no test_output": "<test_input>1</test_input>",
		"answered in text":              `<spj language="Text">x</spj>`,
		`the unit "h" is unknown`:       `<time_limit unit="h">1</time_limit>`,
		"the XML is malformed":          "<hint></input>",
		"the XML ends too early":        "<test_input><![CDATA[1",
		"nested more than":              strings.Repeat("<a>", maxXMLDepth),
	} {
		refused(t, saved(t, "a.xml", fpsFile(fpsItemOf(more))), cause)
	}
	private := saved(t, "private", "secret")
	entity := strings.Replace(fpsFile(fpsItemOf("<title>&x;</title>")), `SYSTEM "fps.dtd"`, `[<!ENTITY x SYSTEM "`+private+`">]`, 1)
	same(t, readOne(t, saved(t, "a.xml", entity)).Title, "&x;")
}

func TestScannerReadsTextAsEncodingXMLDoes(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"text ", "&lt;", "&#x4e2d;", "&amp;lt;", "/>", "<!-- note -->", "<br/>",
		"<![CDATA[]]>", "<![CDATA[<a>&lt;]]]>", "<![CDATA[" + strings.Repeat("] ]>", 20) + "]]>",
	})
	rapid.Check(t, func(t *rapid.T) {
		document := "<a>" + strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "") + "</a>"
		var want string
		if err := xml.Unmarshal([]byte(document), &want); err != nil {
			t.Fatal(err)
		}
		s, err := newXMLScanner(iotest.OneByteReader(strings.NewReader(document)))
		if err == nil {
			_, err = s.next()
		}
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(s.content()); string(got) != want || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}
