<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>urn:tfmatrix:changes:{{ (runs[-1].started if runs else "") | urlencode }}</id>
  <title>tfmatrix: changes</title>
  <updated>{{ runs[0].started if runs else "1970-01-01T00:00:00Z" }}</updated>
  <author><name>tfmatrix</name></author>
  <link href="index.html"/>
  <link rel="self" href="feed.xml"/>
  {% for run in (runs | selectattr("changes") | list)[:50] %}
  <entry>
    <id>urn:tfmatrix:run:{{ run.started | urlencode }}</id>
    <title>{% for kind, count in run.counts.items() %}{{ kinds[kind] }}: {{ count }}{{ ", " if not loop.last }}{% endfor %}</title>
    <updated>{{ run.started }}</updated>
    <link href="index.html#/changes"/>
    <content type="text">
      {% for change in run.changes %}
{{ change.cell }} {{ change.step }}: {{ kinds[change.kind] }}{{ ": " ~ change.after.message[:300] if change.after.message }}
      {% endfor %}
    </content>
  </entry>
  {% endfor %}
</feed>
