<?xml version="1.0" encoding="UTF-8"?>
<quiz identifier="{{ quiz }}" xmlns="http://canvas.instructure.com/xsd/cccv1p0">
  <title>{{ title }}</title>
  <shuffle_answers>true</shuffle_answers>
{# Or the first student to finish would have the explanations while others still sit the exam. #}
  <hide_results>always</hide_results>
  <quiz_type>assignment</quiz_type>
  <points_possible>{{ length }}</points_possible>
  <show_correct_answers>false</show_correct_answers>
  <allowed_attempts>1</allowed_attempts>
  <available>false</available>
</quiz>
