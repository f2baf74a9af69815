package main

import "fmt"

// drawChart draws each workload's contenders as bars, scaled to the row's fastest.
func drawChart(grid [][]*trial) []byte {
	const width, labels, bars, barHeight, gap = 760, 250, 330, 15, 16
	colours := []string{"#c2570c", "#56708f", "#8fa3ba", "#b9c5d3", "#b9c5d3"}
	rowHeight := len(peerColumns)*barHeight + gap
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12" fill="#1f2933">
<title>Rounds a second: Satchel and its peers</title>
<rect width="100%%" height="100%%" fill="#fff"/>
`, width, len(grid)*rowHeight+gap)
	for r, trials := range grid {
		top, fastest := gap+r*rowHeight, 0.0
		for _, t := range trials {
			fastest = max(fastest, t.perSecond())
		}
		svg = fmt.Appendf(svg, `<text x="12" y="%d" font-size="14" font-weight="bold">%s</text><text x="12" y="%d">clients: %d</text>`+"\n",
			top+12, peerRows[r].label, top+30, peerRows[r].clients)
		for c, t := range trials {
			y, length := top+c*barHeight, bars*t.perSecond()/fastest
			svg = fmt.Appendf(svg, `<rect x="%d" y="%d" width="%.0f" height="%d" fill="%s"/><text x="%.0f" y="%d">%s %s</text>`+"\n",
				labels, y, length, barHeight-2, colours[c], labels+length+6, y+11, t.column, t.rate())
		}
	}
	return append(svg, "</svg>\n"...)
}
