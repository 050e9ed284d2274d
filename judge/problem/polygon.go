package problem

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

// polygonXML is problem.xml.
type polygonXML struct {
	XMLName   xml.Name `xml:"problem"`
	ShortName string   `xml:"short-name,attr"`
	Names     []struct {
		Language string `xml:"language,attr"`
		Value    string `xml:"value,attr"`
	} `xml:"names>name"`
	Statements []struct {
		Language string `xml:"language,attr"`
		Path     string `xml:"path,attr"`
	} `xml:"statements>statement"`
	Judging struct {
		InputFile  string           `xml:"input-file,attr"`
		OutputFile string           `xml:"output-file,attr"`
		RunCount   int              `xml:"run-count,attr"`
		Percent    bool             `xml:"treat-points-from-checker-as-percent,attr"`
		Testsets   []polygonTestset `xml:"testset"`
	} `xml:"judging"`
	Resources   []polygonResource `xml:"files>resources>file"`
	Attachments []polygonSource   `xml:"files>attachments>file"`
	Executables []polygonSource   `xml:"files>executables>executable>source"`
	Checker     *struct {
		Name   string        `xml:"name,attr"`
		Source polygonSource `xml:"source"`
	} `xml:"assets>checker"`
	Interactor *polygonSource  `xml:"assets>interactor>source"`
	Scorer     *polygonSource  `xml:"assets>scorer>source"`
	Validators []polygonSource `xml:"assets>validators>validator>source"`
	Validator  []polygonSource `xml:"assets>validator>source"`
	Solutions  []struct {
		Tag    string        `xml:"tag,attr"`
		Source polygonSource `xml:"source"`
	} `xml:"assets>solutions>solution"`
	Tags []struct {
		Value string `xml:"value,attr"`
	} `xml:"tags>tag"`
}

// polygon reads a Polygon package, full or standard.
type polygon struct {
	*reading
	xml        polygonXML
	comparison Comparison
}

func readPolygon(r *reading) {
	p := &polygon{reading: r}
	decoder := xml.NewDecoder(strings.NewReader(r.text(r.root.Find("problem.xml"))))
	decoder.CharsetReader = alreadyDecoded
	err := decoder.Decode(&p.xml)
	if errors.Is(err, io.EOF) {
		err = errors.New("the file holds no XML")
	}
	if !r.check("problem.xml", err) {
		return
	}
	p.Name = cmp.Or(p.xml.ShortName, p.Name)
	for _, tag := range p.xml.Tags {
		p.Tags = append(p.Tags, tag.Value)
	}
	judging := p.xml.Judging
	if judging.RunCount > 1 {
		p.fail("problem.xml: running a solution twice (run-count) is not supported")
	}
	if p.xml.Scorer != nil {
		p.fail("problem.xml: scorers are not supported")
	}
	if p.xml.Interactor == nil {
		p.InputFile, p.OutputFile = unlessStandard(judging.InputFile), unlessStandard(judging.OutputFile)
	}
	i := slices.IndexFunc(judging.Testsets, func(s polygonTestset) bool { return s.Name == "tests" })
	if i < 0 {
		p.fail("problem.xml has no testset named tests")
		return
	}
	p.defaultOutput = 256 * mib
	p.readSolutions()
	p.readChecker()
	p.readTests(judging.Testsets[i])
	p.promiseTags()
	p.readPrograms()
	p.readStatements()
}

func alreadyDecoded(_ string, r io.Reader) (io.Reader, error) { return r, nil }

var standardStream = regexp.MustCompile(`(?i)^(stdin|stdout|standard (in|out)put)$`)

func unlessStandard(name string) string { return standardStream.ReplaceAllString(name, "") }
