/** The release of dbt whose behaviour and artifacts tsdbt follows. */
export const DBT_VERSION = "1.11.7";
