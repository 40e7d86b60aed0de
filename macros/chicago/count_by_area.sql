{#
    Sums the `amount` of `points` (kind, amount, geom) by area, into a column for each of `kinds`.
    On a shared border the lowest key wins, so nothing is counted twice.
#}
{% macro count_by_area(points, areas, key, kinds) -%}
    select
        areas.{{ key }}
        {%- for kind in kinds %},
        coalesce(sum(placed.amount) filter (where placed.kind = '{{ kind }}'), 0)::integer as {{ kind }}
        {%- endfor %}
    from {{ areas }} as areas
    left join (
        select distinct on (numbered.point_number) areas.{{ key }}, numbered.kind, numbered.amount
        from (select row_number() over () as point_number, * from {{ points }}) as numbered
        inner join {{ areas }} as areas on st_intersects(areas.geom, numbered.geom)
        order by numbered.point_number, areas.{{ key }}
    ) as placed using ({{ key }})
    group by areas.{{ key }}
{%- endmacro %}
