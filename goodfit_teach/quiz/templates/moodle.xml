{% from "lms.html" import explained, posed %}
<?xml version="1.0" encoding="UTF-8"?>
<quiz>
{% for generator, items in groups %}
{% set kind = "%02d" | format(loop.index) %}
<question type="category">
{# The code keeps apart two exams of one title. A single slash would start a subcategory. #}
  <category><text>$course$/top/{{ title }} ({{ versions[0].code }})/{{ kind }} Lecture {{ generator.number }}: {{ generator.section | replace("/", "//") }}</text></category>
</question>
{% for item in items %}
<question type="multichoice">
  <name><text>Question {{ kind }}, version {{ loop.index }}</text></name>
  <questiontext format="html">
    <text>{{ posed(item, "@@PLUGINFILE@@") | forceescape }}</text>
{% if item.picture %}
    <file name="{{ item.id }}.png" path="/" encoding="base64">{{ item.picture.png | base64 | safe }}</file>
{% endif %}
  </questiontext>
  <generalfeedback format="html"><text>{{ item.reread.lms }}</text></generalfeedback>
  <defaultgrade>1</defaultgrade>
  <single>true</single>
  <shuffleanswers>true</shuffleanswers>
  <answernumbering>ABCD</answernumbering>
{% for choice in item.choices %}
  <answer fraction="{{ 100 if choice.right else 0 }}" format="html">
    <text>{{ choice.text.lms }}</text>
    <feedback format="html"><text>{{ explained(item, choice) | forceescape }}</text></feedback>
  </answer>
{% endfor %}
</question>
{% endfor %}
{% endfor %}
</quiz>
