package cli

import (
	"cmp"

	"gavel/web"
)

// SiteFlags say how the server is reached.
type SiteFlags struct {
	Prefix      string `help:"The path under which a reverse proxy shows the site, such as /judge." placeholder:"PATH"`
	Certificate string `help:"Serve HTTPS with this PEM certificate chain, which may be renewed in place." placeholder:"FILE"`
	Key         string `help:"The certificate's private key." placeholder:"FILE"`
}

func (f SiteFlags) site(s web.Settings) (web.Site, error) {
	s.Prefix, s.Certificate, s.Key = cmp.Or(f.Prefix, s.Prefix), cmp.Or(f.Certificate, s.Certificate), cmp.Or(f.Key, s.Key)
	if err := s.Validate(); err != nil {
		return web.Site{}, err
	}
	return s.Site()
}
