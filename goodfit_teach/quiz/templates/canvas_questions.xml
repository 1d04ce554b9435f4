{% from "lms.html" import explained, posed %}
{% macro material(html) %}<material><mattext texttype="text/html">{{ html | forceescape }}</mattext></material>{% endmacro %}
{% macro field(label, entry) %}<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>{% endmacro %}
{% macro chosen(number) %}<conditionvar><varequal respident="response1">{{ number }}</varequal></conditionvar>{% endmacro %}
<?xml version="1.0" encoding="UTF-8"?>
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ quiz }}" title="{{ title }}">
<qtimetadata>{{ field("cc_maxattempts", 1) }}</qtimetadata>
<section ident="root_section">
{% for generator, items in groups %}
{% set kind = "%02d" | format(loop.index) %}
<section ident="{{ quiz }}_{{ kind }}" title="{{ kind }} Lecture {{ generator.number }}: {{ generator.section }}">
<selection_ordering><selection><selection_number>1</selection_number><selection_extension><points_per_item>1</points_per_item></selection_extension></selection></selection_ordering>
{% for item in items %}
{# Canvas keeps these numbers as the ids of the options, so no two in the quiz are the same. #}
{% set first = (kind | int * 1000 + loop.index) * 10 %}
<item ident="g{{ item.id }}" title="Question {{ kind }}, version {{ loop.index }}">
  <itemmetadata><qtimetadata>{{ field("question_type", "multiple_choice_question") }}{{ field("points_possible", 1) }}</qtimetadata></itemmetadata>
  <presentation>
    {{ material(posed(item, "%24IMS-CC-FILEBASE%24/images")) }}
    <response_lid ident="response1" rcardinality="Single"><render_choice>
{% for choice in item.choices %}
      <response_label ident="{{ first + loop.index }}">{{ material(choice.text.lms) }}</response_label>
{% endfor %}
    </render_choice></response_lid>
  </presentation>
  <resprocessing>
    <outcomes><decvar varname="SCORE" vartype="Decimal" minvalue="0" maxvalue="100"/></outcomes>
    <respcondition continue="Yes"><conditionvar><other/></conditionvar><displayfeedback feedbacktype="Response" linkrefid="general_fb"/></respcondition>
{% for choice in item.choices %}
    <respcondition continue="Yes">{{ chosen(first + loop.index) }}<displayfeedback feedbacktype="Response" linkrefid="{{ first + loop.index }}_fb"/></respcondition>
{% endfor %}
{# Canvas gives an option the score of the last condition that names it, so this one comes last. #}
    <respcondition continue="No">{{ chosen(first + item.choices.index(item.answer) + 1) }}<setvar varname="SCORE" action="Set">100</setvar></respcondition>
  </resprocessing>
  <itemfeedback ident="general_fb"><flow_mat>{{ material(item.reread.lms) }}</flow_mat></itemfeedback>
{% for choice in item.choices %}
  <itemfeedback ident="{{ first + loop.index }}_fb"><flow_mat>{{ material(explained(item, choice)) }}</flow_mat></itemfeedback>
{% endfor %}
</item>
{% endfor %}
</section>
{% endfor %}
</section>
</assessment>
</questestinterop>
