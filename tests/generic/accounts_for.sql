{# An aggregate over the model equals the number of rows that went into it. #}
{% test accounts_for(model, total, rows_of) %}
with counts as materialized (
    select
        (select coalesce({{ total }}, 0) from {{ model }}) as accounted_rows,
        (select count(*) from {{ rows_of }}) as input_rows
)

select accounted_rows, input_rows from counts where accounted_rows <> input_rows
{% endtest %}
