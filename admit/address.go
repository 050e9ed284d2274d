package admit

import (
	"net/netip"
	"slices"
	"strings"
)

// Address gives the client's address, for Subject.Address. The X-Forwarded-For
// header is followed from its right end only while each hop is a configured
// proxy, because everything further left is the client's own claim. An IPv6
// client is known by its /64, since it can choose any address in that.
func (g *Gate) Address(peer netip.Addr, forwardedFor string) string {
	proxies := g.config.Load().proxies
	client := peer.Unmap().WithZone("")
	for forwardedFor != "" && slices.ContainsFunc(proxies, func(p netip.Prefix) bool { return p.Contains(client) }) {
		comma := strings.LastIndexByte(forwardedFor, ',')
		hop, ok := parseHop(strings.TrimSpace(forwardedFor[comma+1:]))
		if !ok {
			break
		}
		client, forwardedFor = hop.Unmap().WithZone(""), forwardedFor[:max(comma, 0)]
	}
	if client.Is6() {
		return netip.PrefixFrom(client, 64).Masked().String()
	}
	return client.String()
}

// parseHop reads an address, which some proxies write with its port.
func parseHop(text string) (netip.Addr, bool) {
	if addr, err := netip.ParseAddr(text); err == nil {
		return addr, true
	}
	withPort, err := netip.ParseAddrPort(text)
	return withPort.Addr(), err == nil
}
