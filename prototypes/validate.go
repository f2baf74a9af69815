package prototypes

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"satchel/internal/attr"
)

const (
	// MaxIDBytes is the longest id of a prototype, container, currency or other setting.
	MaxIDBytes = 128
	// MaxAttributeDepth is how deep a prototype's attributes may nest.
	MaxAttributeDepth = 32
)

// reporter records a problem at a place that it already knows.
type reporter func(format string, args ...any)

// about returns a reporter that names the setting at fault.
func (report reporter) about(kind, id string) reporter {
	return func(format string, args ...any) {
		report("%s %.140q: "+format, append([]any{kind, id}, args...)...)
	}
}

// origins says where the parts of a catalog were written.
type origins interface {
	ofPrototype(index int, f field) Problem
	// ofSetting takes -1 for the section as a whole. The path goes on by key or position.
	ofSetting(section string, index int, path ...string) Problem
}

// validator completes a catalog and collects everything that is wrong with it.
type validator struct {
	catalog *Catalog
	memory  Memory
	// origins is nil for a catalog that does not come from files.
	origins origins
	// incomplete says that a file was unreadable, so that references to its rows prove nothing.
	incomplete bool
	// tables holds the ids of the loot tables.
	tables   idSet
	problems Problems
}

func (v *validator) inSettings(section string, index int, path ...string) reporter {
	return func(format string, args ...any) {
		var problem Problem
		if v.origins != nil {
			problem = v.origins.ofSetting(section, index, path...)
		}
		problem.Message = fmt.Sprintf(format, args...)
		v.problems = append(v.problems, problem)
	}
}

func (v *validator) inPrototype(p *Prototype, f field) reporter {
	return func(format string, args ...any) {
		problem := Problem{Message: fmt.Sprintf("prototype %.140q: ", p.ID)}
		if v.origins != nil {
			problem = v.origins.ofPrototype(p.Index, f)
		}
		problem.Message += fmt.Sprintf(format, args...)
		v.problems = append(v.problems, problem)
	}
}

func (v *validator) describe(p *Prototype) string {
	if v.origins == nil {
		return fmt.Sprintf("prototype number %d", p.Index+1)
	}
	origin := v.origins.ofPrototype(p.Index, fieldAttribute)
	return origin.place()
}

// indexIDs fills the catalog's index. Current ids go first, so that a clash is blamed on a former id.
func (v *validator) indexIDs() {
	byID := v.catalog.byID
	for _, p := range v.catalog.all {
		if first := byID[p.ID]; first == nil {
			byID[p.ID] = p
		} else if p.ID != "" {
			v.inPrototype(p, fieldID)("the id %.140q is repeated: %s has it too", p.ID, v.describe(first))
		}
	}
	for _, p := range v.catalog.all {
		for _, id := range p.FormerIDs {
			if owner := byID[id]; owner != nil {
				v.inPrototype(p, fieldFormerIDs)("the former id %.140q is in use by %q (%s)", id, owner.ID, v.describe(owner))
				continue
			}
			byID[id] = p
		}
	}
}

// complete fills a prototype's defaults, and gives equal content one form.
func (v *validator) complete(p *Prototype) {
	if p.Name == "" {
		p.Name = p.ID
	}
	if p.MaxStack == 0 {
		p.MaxStack = 1
	}
	if p.Attributes == nil {
		p.Attributes = attr.Map{}
	}
	p.Missing = false
	p.Tags, p.FormerIDs = distinct(p.Tags), distinct(p.FormerIDs)
	p.Names = canonicalNames(p.Names, v.inPrototype(p, fieldNames))
}

func canonicalNames(names map[string]string, report reporter) map[string]string {
	var canonical map[string]string
	for key, name := range names {
		locale := parseLocale(key).canonical
		_, repeated := canonical[locale]
		switch {
		case locale == "":
			report("%.40q is not a locale such as de or zh-TW", key)
		case repeated:
			report("there are two names for %s", locale)
		case name != "":
			checkText(name, report)
			if canonical == nil {
				canonical = make(map[string]string, len(names))
			}
			canonical[locale] = name
		}
	}
	return canonical
}

func (v *validator) checkPrototype(p *Prototype) {
	checkID(p.ID, v.inPrototype(p, fieldID))
	checkText(p.Name, v.inPrototype(p, fieldName))
	checkText(p.Category, v.inPrototype(p, fieldCategory))
	for _, tag := range p.Tags {
		checkText(tag, v.inPrototype(p, fieldTags))
	}
	for _, id := range p.FormerIDs {
		checkID(id, v.inPrototype(p, fieldFormerIDs))
	}
	if p.Price != nil {
		checkRange("price", *p.Price, 0, v.inPrototype(p, fieldPrice))
	}
	checkRange("maxStack", p.MaxStack, 1, v.inPrototype(p, fieldMaxStack))
	checkLifetime(p.Lifetime, v.inPrototype(p, fieldExpiresIn))
	checkAttribute(p.Attributes, 0, v.inPrototype(p, fieldAttribute))
}

func checkID(id string, report reporter) {
	switch {
	case id == "":
		report("the id is empty")
	case len(id) > MaxIDBytes:
		report("the id is %d bytes long, and may be %d at most", len(id), MaxIDBytes)
	case !utf8.ValidString(id) || strings.ContainsFunc(id, unicode.IsControl):
		report("the id %q must be valid UTF-8 without control characters", id)
	}
}

func checkText(text string, report reporter) {
	if !utf8.ValidString(text) {
		report("%.40q is not valid UTF-8", text)
	}
}

func checkRange(what string, number, least int64, report reporter) {
	checkBetween(what, number, least, attr.MaxSafeInt, report)
}

func checkBetween[N int | int64](what string, number, least, most N, report reporter) {
	if number < least || number > most {
		report("%s is %d, and must be from %d to %d", what, number, least, most)
	}
}

func checkAttribute(value any, depth int, report reporter) {
	if depth > MaxAttributeDepth {
		report("attributes nest deeper than %d levels", MaxAttributeDepth)
		return
	}
	switch typed := value.(type) {
	case string:
		checkText(typed, report)
	case []any:
		for _, element := range typed {
			checkAttribute(element, depth+1, report)
		}
	case attr.Map:
		for key, member := range typed {
			if strings.Contains(key, ".") {
				report("the attribute key %.140q contains a dot; nest an object instead", key)
			}
			checkText(key, report)
			checkAttribute(member, depth+1, report)
		}
	}
}
