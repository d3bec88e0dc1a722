import { call } from "../api/client";
import { useLoad } from "../components/useLoad";
import { useOnReturn } from "../components/useOnReturn";

export function useSettings() {
  const settings = useLoad(() => call("settings.get", {}), []);
  useOnReturn(settings.reload);
  return settings;
}
