{# The assessors' usual statistics of value / price, for the model and the official values, overall and by price decile. #}
{% macro ratio_study(held_out) %}
with scoped as (
    select
        scopes.scope,
        sales.*,
        ntile(10) over (partition by scopes.scope order by sales.sale_price, sales.property_id collate "C") as decile
    from {{ held_out }} as sales
    inner join (values ('single'), ('with_bundled')) as scopes (scope)
        on scopes.scope = 'with_bundled' or not sales.is_bundled
),

ratios as (
    select
        scoped.scope,
        valued.valuer,
        groups.decile,
        scoped.sale_price,
        valued.value,
        valued.value / scoped.sale_price as ratio,
        valued.is_in_interval
    from scoped
    cross join lateral (
        values
        ('model', scoped.assessed_value::float8, scoped.sale_price between scoped.assessed_value_low and scoped.assessed_value_high),
        ('official', scoped.official_value, null)
    ) as valued (valuer, value, is_in_interval)
    -- Each sale counts in its decile, and in 0 for the whole.
    cross join lateral (values (scoped.decile), (0)) as groups (decile)
    where valued.value > 0
),

medians as (
    select scope, valuer, decile, percentile_cont(0.5) within group (order by ratio) as median_ratio
    from ratios
    group by scope, valuer, decile
)

select
    scope,
    valuer,
    nullif(decile, 0) as price_decile,
    count(*)::integer as sales,
    min(sale_price) as lowest_price,
    max(sale_price) as highest_price,
    median_ratio,
    100 * avg(abs(ratio - median_ratio)) / median_ratio as cod,
    avg(ratio) / (sum(value) / sum(sale_price)) as prd,
    percentile_cont(0.5) within group (order by abs(ratio - 1)) as median_error,
    avg(is_in_interval::integer)::float8 as interval_coverage
from ratios
inner join medians using (scope, valuer, decile)
group by scope, valuer, decile, median_ratio
order by scope, decile, valuer
{% endmacro %}
