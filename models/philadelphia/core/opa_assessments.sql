-- One row per row of the city's assessment history, typed.
{%- set assessments = source('philadelphia', 'opa_assessments') %}
select
    {{ property_id('parcel_number') }} as property_id,
    {{- core_columns(
        assessments,
        numbers=['year', 'market_value', 'taxable_land', 'taxable_building', 'exempt_land', 'exempt_building'],
    ) }}
from {{ assessments }}
